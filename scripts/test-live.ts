import { cleanKey, serviceUrl } from '../src/core/endpoint';
import { SERVICES } from '../src/core/services';
import { anthropicChecks, linearChecks } from './live-checks';

async function main(): Promise<void> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const [service, checksFor] of [
    ['anthropic', anthropicChecks],
    ['linear', linearChecks],
  ] as const) {
    const { name, keyVariable, urlVariable } = SERVICES[service];
    const key = cleanKey(process.env[keyVariable] ?? '');
    const url = serviceUrl(service, process.env[urlVariable]);
    console.log(key ? `${name}, at ${url}` : `${name} is skipped, since ${keyVariable} is not set`);

    for (const [title, check] of Object.entries(checksFor({ key, url }))) {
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
