import { basename } from 'node:path';
import { backlogHostOf } from '../../../src/app/backlog';
import type { ActiveRun, RunListener } from '../../../src/runs/host';
import type { Run, RunOptions, Work } from '../../../src/runs/records';
import { startRun } from '../../../src/runs/run';
import type { IssueFields } from '../../stand-ins/linear/workspace';
import { testApp } from '../../support/app';
import { cleanEnv, type Files, gitRepository, tempFolder } from '../../support/temp';
import { useStandIns } from '../../unit/stand-ins/setup';
import { isForReader, scripted, subjectOf, TINY } from './agent';
import { planned, withoutSandbox } from './project';

export const OPTIONS = {
  model: 'claude-sonnet-5-6',
  parallel: 1,
  caps: { issueUsd: 5, runUsd: 25, issueTokens: 2_000_000 },
  push: false,
  scope: { team: ['ENG'], project: [], label: [] },
};

/** Real runs in this process, with real git and real commands, against both stand-ins. */
export function useRuns() {
  const started: ActiveRun[] = [];
  const { XDG_DATA_HOME } = process.env;
  afterEach(() => Promise.all(started.splice(0).map((active) => active.stop())));
  const t = useStandIns();

  before(() => (process.env.XDG_DATA_HOME = tempFolder()));
  beforeEach(() => t.anthropic.respondWith(scripted()));
  after(() => {
    if (XDG_DATA_HOME) process.env.XDG_DATA_HOME = XDG_DATA_HOME;
    else delete process.env.XDG_DATA_HOME;
  });

  function open(folder: string, { settings = {}, sandbox = false, variables = {}, ...overrides } = {}) {
    const env = sandbox ? {} : withoutSandbox();
    const tracker = t.connect();
    const app = testApp([folder], {
      settings,
      anthropic: t.anthropic,
      tracker: async () => tracker,
      seen: () => [t.anthropic.apiKey, t.linear.apiKey],
      env: () => cleanEnv(env),
      github: { variable: (name: string) => variables[name] },
    });
    const [name, offerResume] = [basename(folder), async () => []];
    const host = { ...backlogHostOf(app, { name, path: folder }, { offerResume }), ...overrides };

    function start(options: Partial<RunOptions> = {}, listener: RunListener = {}) {
      let record: Run | undefined;
      const onRun = (latest: Run) => listener.onRun?.((record = latest)) ?? (record = latest);
      const caps = { ...OPTIONS.caps, ...options.caps };
      const active = startRun(host, { ...OPTIONS, isolated: !sandbox, ...options, caps }, { ...listener, onRun });
      started.push(active);
      return { ...active, record: () => record, result: active.ended.then(withWorks) };
    }

    async function withWorks(run: Run) {
      const attempts = (await Promise.all(run.workIds.map((id) => host.runs.attempts.read(id)))) as Work[];
      const outcomes = attempts.map(({ issue, outcome }) => `${issue.identifier} ${outcome?.status ?? 'unfinished'}`);
      return { ...run, attempts, outcomes, reason: run.ending!.reason, message: run.ending!.message };
    }

    return { folder, host, start, withWorks, run: (...args: Parameters<typeof start>) => start(...args).result };
  }

  return Object.assign(t, {
    open,
    /** A planned project in a repository that has code and a check. */
    project(features: IssueFields[], { files = {} as Files, ...overrides } = {}) {
      const plan = planned(t.workspace, features);
      return { ...plan, ...open(gitRepository({ ...TINY, ...plan.files, ...files }), overrides) };
    },
    script: (scripts: Record<string, unknown[]>) => t.anthropic.respondWith(scripted(scripts)),
    /** The latest request about an issue, as text. */
    told: (subject: string) =>
      JSON.stringify(
        t.anthropic.requests.findLast((it) => subjectOf(it) + (isForReader(it) ? ' reader' : '') === subject)?.messages,
      ),
  });
}
