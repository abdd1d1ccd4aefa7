import type { ApprovalRequest, Consent } from '../approval';
import { Failure } from '../failure';
import type { Secrets } from '../secrets/secrets';
import type { Shell } from '../shell';
import { type CommandRequest, judge } from './gate';
import { type Job, startJob } from './jobs';
import type { Permissions } from './permissions';

const MAX_BACKGROUND_JOBS = 8;

interface StartOptions {
  /** Required when there is an `approval`. */
  consent?: Consent;
  env?: Record<string, string>;
  onOutput?: () => void;
}

export interface PreparedCommand {
  approval: ApprovalRequest | undefined;
  start(options?: StartOptions): Promise<Job>;
}

/** The one way from a request to a running command, in one workspace. */
export interface Runner {
  readonly language: Shell['language'];
  /** Has no side effect. */
  prepare(request: CommandRequest, secrets: Secrets): Promise<PreparedCommand>;
  /** The running background commands and the last few that ended, oldest first. */
  background(): Job[];
}

interface RunnerOptions {
  shell: Shell;
  permissions: Permissions;
  /** A background command started, printed, opened a port or ended. */
  onChange?: (job: Job, what: 'output' | 'state') => void;
}

export function createRunner({ shell, permissions, onChange }: RunnerOptions): Runner {
  let jobs: Job[] = [];
  const running = (): Job[] => jobs.filter((job) => !job.outcome());

  return {
    language: shell.language,
    background: () => jobs,
    async prepare(request, secrets) {
      if (request.background && running().length >= MAX_BACKGROUND_JOBS) {
        throw new Failure('refused', `${MAX_BACKGROUND_JOBS} background commands are running. Stop one first.`);
      }
      const gate = await judge(request, shell, permissions);
      return {
        approval: gate.approval,
        async start({ consent, env, onOutput } = {}) {
          const [rights] = await Promise.all([gate.pass(consent), secrets.refresh()]);
          const job = startJob(request, {
            shell,
            secrets,
            rights,
            env,
            onChange(what) {
              if (what === 'output') onOutput?.();
              if (request.background) onChange?.(job, what);
            },
          });
          if (!request.background) return job;
          const recent = jobs.slice(-MAX_BACKGROUND_JOBS);
          jobs = [...jobs.filter((other) => !other.outcome() || recent.includes(other)), job];
          onChange?.(job, 'state');
          return job;
        },
      };
    },
  };
}
