import type { ApprovalRequest, Consent } from '../../agent/approval';
import { Failure } from '../../base/failure';
import type { Secrets } from '../../workspace/secrets/secrets';
import type { Openings, Session, Shell, Target } from '../types';
import { type Asking, type CommandRequest, judge, targetOf } from './gate';
import { type Job, startJob } from './jobs';
import { openingsIn, type Permissions } from './permissions';

const MAX_BACKGROUND_JOBS = 8;
/** How many chats keep their draft, besides those that are at work or have a command running. */
const MAX_IDLE_SESSIONS = 3;
const NO_CHAT = '';

interface StartOptions {
  /** Required when there is an `approval`. */
  consent?: Consent;
  env?: Record<string, string>;
  /** Gets each piece as it comes, not yet redacted. */
  onOutput?: (text: string) => void;
}

export interface PreparedCommand {
  request: CommandRequest;
  approval: ApprovalRequest | undefined;
  start(options?: StartOptions): Promise<Job>;
}

/** A chat that has a draft. */
export interface DraftOwner {
  id: string;
  /** Its agent is at work, so its draft must last from one command to the next. */
  isWorking?(): boolean;
  /** Brings the draft up to date, just before a command starts on it. */
  update(): Promise<void>;
}

/** The one way from a request to a running command, in one workspace. */
export interface Runner {
  readonly language: Shell['language'];
  /** Where a command would run. Without an owner there is no draft. */
  targetOf(request: Pick<CommandRequest, 'access'>, owner?: DraftOwner): Promise<Target>;
  /** Has no side effect. */
  prepare(request: CommandRequest, secrets: Secrets, owner?: DraftOwner): Promise<PreparedCommand>;
  /** Opens one if the chat has none. */
  sessionOf(owner: DraftOwner): Session;
  openings(): Promise<Openings>;
  /** The running background commands and the last few that ended, oldest first. */
  background(): Job[];
}

interface RunnerOptions {
  shell: Shell;
  permissions: Permissions;
  asking: () => Asking;
  /** A background command started, printed, opened a port or ended. */
  onChange?: (job: Job, what: 'output' | 'state') => void;
}

export function createRunner({ shell, permissions, asking, onChange }: RunnerOptions): Runner {
  /** The one that was used last comes last. */
  const sessions = new Map<string, Session>();
  const owners = new Map<string, DraftOwner | undefined>();
  const active = new Set<Job>();
  let jobs: Job[] = [];

  function sessionFor(owner: DraftOwner | undefined): Session {
    const id = owner?.id ?? NO_CHAT;
    owners.set(id, owner);
    const earlier = sessions.get(id);
    const session = earlier?.isUsable() ? earlier : shell.open();
    if (session !== earlier) void earlier?.close();
    sessions.delete(id);
    sessions.set(id, session);
    const idle = [...sessions].filter(
      ([key, it]) => !owners.get(key)?.isWorking?.() && ![...active].some((job) => job.session === it),
    );
    for (const [key, old] of idle.slice(0, -MAX_IDLE_SESSIONS)) {
      sessions.delete(key);
      owners.delete(key);
      void old.close();
    }
    return session;
  }

  function track(job: Job): void {
    active.add(job);
    void job.ended.then(() => active.delete(job));
    if (!job.request.background) return;
    const recent = jobs.slice(-MAX_BACKGROUND_JOBS);
    jobs = [...jobs.filter((other) => !other.outcome() || recent.includes(other)), job];
    onChange?.(job, 'state');
  }

  return {
    language: shell.language,
    background: () => jobs,
    sessionOf: sessionFor,
    openings: async () => openingsIn(await permissions.read()),
    targetOf: (request, owner) => targetOf(request, shell, owner !== undefined),
    async prepare(request, secrets, owner) {
      if (
        request.background &&
        jobs.filter((job) => job.owner === owner?.id && !job.outcome()).length >= MAX_BACKGROUND_JOBS
      ) {
        throw new Failure('refused', `${MAX_BACKGROUND_JOBS} background commands are running. Stop one first.`);
      }
      const target = await targetOf(request, shell, owner !== undefined);
      const gate = await judge(request, { shell, permissions, asking: asking(), target });
      return {
        request,
        approval: gate.approval,
        async start({ consent, env, onOutput } = {}) {
          const rights = await gate.pass(consent);
          if (target === 'draft') await owner?.update();
          const job: Job = await startJob(request, {
            session: sessionFor(owner),
            owner: owner?.id,
            secrets,
            rights,
            env,
            onOutput,
            onChange(what) {
              if (request.background) onChange?.(job, what);
            },
          });
          track(job);
          return job;
        },
      };
    },
  };
}
