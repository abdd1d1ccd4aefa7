import { listModels } from '../agent/anthropic/catalog';
import type { App } from '../app/app';
import { failedAs, type Service } from '../base/failure';
import { gitIfRepository } from '../base/git';
import type { Tracker } from '../linear/tracker';
import { namedTeam } from '../plan/target';
import { type Check, failed, failedWith, type Finding, notSetUp, passed, skipped } from './check';

/** What only a host knows of the user's keys. */
export interface KeyFacts {
  /** Where the key comes from, such as its variable. Undefined if there is none. */
  sourceOf(service: Service): Promise<string | undefined> | string | undefined;
  /** A client that has kept nothing from earlier requests. */
  linear(): Promise<{ tracker: Tracker; url: string }> | { tracker: Tracker; url: string };
}

const hostOf = (url: string): string => new URL(url).host;

/** Having no key is no failure. The host's own words say how to give one. */
async function withKey(keys: KeyFacts, service: Service, run: (source: string) => Promise<Finding>): Promise<Finding> {
  const source = await keys.sourceOf(service);
  try {
    return await run(source ?? '');
  } catch (error) {
    if (source !== undefined || !failedAs(error, 'not_connected')) throw error;
    return { ...failedWith(error.info), status: 'not_set_up' };
  }
}

export const anthropicCheck = ({ credentials }: App, keys: KeyFacts): Check => ({
  id: 'anthropic',
  title: 'Anthropic',
  run: () =>
    withKey(keys, 'anthropic', async (source) => {
      const endpoint = await credentials.endpoint('anthropic');
      const [host, models] = [hostOf(endpoint.url), await listModels(endpoint)];
      const untested = `${host} answers, but lists no models, so only the next line tests ${source}.`;
      return passed(models.length > 0 ? `${host} takes ${source}.` : untested, { reached: endpoint.url });
    }),
});

export const linearCheck = ({ credentials }: App, keys: KeyFacts): Check => ({
  id: 'linear',
  title: 'Linear',
  run: ({ signal }) =>
    withKey(keys, 'linear', async (source) => {
      const { tracker, url } = await keys.linear();
      const [{ name, organization }, teams] = await Promise.all([tracker.viewer(signal), tracker.teams(signal)]);
      const { defaultTeam } = credentials;
      try {
        const team = defaultTeam ? ` LINEAR_TEAM_ID is ${namedTeam(teams, defaultTeam).key}.` : '';
        return passed(`${hostOf(url)} takes ${source}, as ${name} in ${organization.name}.${team}`, { reached: url });
      } catch (error) {
        if (!failedAs(error, 'not_found')) throw error;
        return { ...failed(`Correct LINEAR_TEAM_ID. ${error.message}`), reached: url };
      }
    }),
});

export const gitHubCheck = (app: App, folder: string | undefined): Check => ({
  id: 'github',
  title: 'GitHub',
  async run({ signal, findingOf }) {
    if ((await findingOf('git')).status === 'failed') return skipped('See Git.');
    const remotes = folder && (await gitIfRepository(folder, ['remote'], { env: app.credentials.env(), signal }));
    if (!folder || !remotes) return notSetUp('Pull requests need a git repository with a remote.');
    const pullRequests = await app.pullRequests(folder);
    const forge = await pullRequests.forge();
    if (forge.kind !== 'github') {
      const fix = 'For an Enterprise server, set GITHUB_API_URL.';
      return notSetUp(`The remote ${forge.remote.name} is not known to be on GitHub. ${fix}`);
    }
    try {
      const { source, mayPush } = await pullRequests.tryAccess(forge, signal);
      const reads = `The token from ${source} reads ${forge.base.repository} at ${hostOf(forge.server.site)}`;
      const reached = forge.server.api;
      if (mayPush) return passed(`${reads}. Whether it may write shows at the first push.`, { reached });
      const fix = 'Ask for write access, or push to a fork.';
      return { ...failed(`${reads}, but its user may not push to ${forge.head.repository}. ${fix}`), reached };
    } catch (error) {
      if (!failedAs(error, 'not_connected', 'unauthorized', 'not_found')) throw error;
      const status = error.info.kind === 'not_connected' ? 'not_set_up' : 'failed';
      return { ...failedWith(error.info), status, subject: 'github' };
    }
  },
});
