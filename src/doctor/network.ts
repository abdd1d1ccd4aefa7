import type { App } from '../app/app';
import { certificatesNamedBy, THE_SETTING } from '../base/connections/certificates';
import { AUTHORITY_VARIABLES } from '../base/connections/network';
import type { FailureInfo } from '../base/failure';
import { plural } from '../base/text';
import { type Check, failedWith, type Finding, notSetUp, passed, skipped, type Trial } from './check';

// These two send nothing of their own. They go by how the requests to the services fared.

const SERVICE_CHECKS = ['anthropic', 'linear', 'linear_app', 'github'];
/** Longer than those checks may take. */
const SECONDS = 90;

async function requestsOf({ findingOf }: Trial, fix: FailureInfo['fix']): Promise<{ fault?: Finding; urls: URL[] }> {
  const findings = await Promise.all(SERVICE_CHECKS.map(findingOf));
  const faults = findings.flatMap(({ failure }) => (failure && failure.fix === fix ? failure : []));
  const message = [...new Set(faults.map((it) => it.message))].join(' ');
  return {
    fault: faults[0] && failedWith({ ...faults[0], message }),
    urls: findings.flatMap(({ reached }) => (reached ? new URL(reached) : [])),
  };
}

export const certificatesCheck = ({ setting, credentials }: App): Check => ({
  id: 'certificates',
  title: 'Certificates',
  seconds: SECONDS,
  async run(trial) {
    const own = setting('network.certificates');
    // With the setting, the variables name a bundle of ours.
    const variables = (!own && credentials.network?.variables()) || {};
    const sources = AUTHORITY_VARIABLES.map((name) => [name, variables[name] ?? ''] as const);
    const read = [[THE_SETTING, own] as const, ...sources]
      .filter(([, file]) => file)
      .map(([source, file]) => `${source} gives ${plural(certificatesNamedBy(source, file).length, 'certificate')}.`);
    const { fault } = await requestsOf(trial, 'certificate');
    return fault ?? (read.length > 0 ? passed(read.join(' ')) : notSetUp('No authority of your own is named.'));
  },
});

export const proxyCheck = ({ credentials }: App): Check => ({
  id: 'proxy',
  title: 'Proxy',
  seconds: SECONDS,
  async run(trial) {
    const { HTTPS_PROXY: https, NO_PROXY: noProxy = '' } = credentials.network?.variables() ?? {};
    const { fault, urls } = await requestsOf(trial, 'proxy');
    if (fault) return fault;
    if (!https) return notSetUp('No variable or setting names one.');
    const { proxyFor } = await import('../base/connections/proxy-rules');
    const routed = urls.flatMap((url) => {
      const proxy = proxyFor(url, { https, http: https, noProxy });
      return proxy ? { proxy: proxy.host, host: url.host } : [];
    });
    if (!routed[0]) return skipped('One is set, but no service has answered through it.');
    return passed(`${routed[0].proxy} leads to ${[...new Set(routed.map(({ host }) => host))].join(', ')}.`);
  },
});
