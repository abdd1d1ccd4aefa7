import { cleanKey, serviceUrl } from '../src/base/connections/endpoint';
import { anthropicHeaders, keyIn } from '../src/base/connections/gateway';
import { createNetwork } from '../src/base/connections/network';
import { GATEWAY_VARIABLES, SERVICES } from '../src/base/connections/services';
import { anthropicChecks, linearChecks } from './live-checks';

const variables = (name: string): string | undefined => process.env[name]?.trim() || undefined;
const { fetch } = createNetwork(() => ({ variables, proxy: '', noProxy: [], certificates: '' }));

async function main(): Promise<void> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const [service, checksFor] of [
    ['anthropic', anthropicChecks],
    ['linear', linearChecks],
  ] as const) {
    const { name, keyVariable, urlVariable } = SERVICES[service];
    const key = cleanKey(keyIn(variables, service, variables(urlVariable)).key ?? '');
    const workspaceId = variables(GATEWAY_VARIABLES.workspaceId);
    const headers = service === 'anthropic' ? anthropicHeaders(variables, workspaceId) : undefined;
    const url = serviceUrl(service, process.env[urlVariable]);
    console.log(key ? `${name}, at ${url}` : `${name} is skipped, since ${keyVariable} is not set`);

    for (const [title, check] of Object.entries(checksFor({ key, url, headers, fetch }))) {
      if (!key) {
        counts.skipped++;
        continue;
      }
      try {
        const remark = await check();
        console.log(`  ✔ ${title}${remark ? ` (${remark})` : ''}`);
        counts.passed++;
      } catch (error) {
        console.log(`  ✘ ${title}: ${(error as Error).message.replaceAll(key, '[redacted]')}`);
        counts.failed++;
      }
    }
  }
  console.log(`${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped`);
  process.exit(counts.failed > 0 || counts.passed === 0 ? 1 : 0);
}

void main();
