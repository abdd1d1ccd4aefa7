import * as z from 'zod';

export const failureInfoSchema = z.object({
  kind: z.enum([
    'not_connected',
    'unauthorized',
    'offline',
    'rate_limited',
    'unavailable',
    'spend_limit',
    'too_long',
    'not_found',
    'conflict',
    'refused',
    'unexpected',
  ]),
  /** One or two plain sentences for the user: what happened and what to do. */
  message: z.string(),
  service: z.enum(['anthropic', 'linear']).optional(),
  /** When the service will take requests again, in epoch milliseconds. */
  retryAt: z.number().optional(),
  /** What the user has to set, where that is not the key. One that only a newer version knows is left out. */
  fix: z.enum(['workspace', 'proxy', 'certificate']).optional().catch(undefined),
  /** Names a failure that a host handles in a way of its own. */
  code: z
    .enum([
      'no_check_command',
      'machine',
      'cannot_start',
      'commit_refused',
      'github_sign_in',
      'github_read_only',
      'github_rate_limit',
      'protected_branch',
      'branch_behind',
      'push_rejected',
      'merge_conflicts',
      'no_commits',
      'head_moved',
      'not_mergeable',
    ])
    .optional()
    .catch(undefined),
});

export type FailureInfo = z.infer<typeof failureInfoSchema>;
export type Service = NonNullable<FailureInfo['service']>;

/** A fault that we expect and can explain. Its kind decides whether to retry and which button to offer. */
export class Failure extends Error {
  readonly info: FailureInfo;

  constructor(kind: FailureInfo['kind'], message: string, details: Omit<FailureInfo, 'kind' | 'message'> = {}) {
    super(message);
    this.info = { ...details, kind, message };
  }
}

export function failedAs(error: unknown, ...kinds: FailureInfo['kind'][]): error is Failure {
  return error instanceof Failure && kinds.includes(error.info.kind);
}

/** The result, or undefined after a failure of that kind. */
export async function unlessFailedAs<T>(kind: FailureInfo['kind'], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (failedAs(error, kind)) return undefined;
    throw error;
  }
}

export const unlessNotFound = <T>(lookup: Promise<T>): Promise<T | undefined> => unlessFailedAs('not_found', lookup);

/** Whether the same request may work later, with nothing for the user to do but wait. */
export function isTransient({ kind }: Pick<FailureInfo, 'kind'>): boolean {
  return kind === 'offline' || kind === 'rate_limited' || kind === 'unavailable';
}

const NOT_ALLOWED = 'permission is denied. Check the owner and the permissions of it and its folder.';

/** Why the system would not write, and the way out, by its error code. */
const WRITE_CAUSES: Partial<Record<string, string>> = {
  ENOSPC: 'the disk is full. Free some space, then try again.',
  EDQUOT: 'your disk quota is used up. Free some space, then try again.',
  EFBIG: 'it would pass the system’s limit for the size of a file.',
  EROFS: 'it is on a read-only file system. Make that writable, then try again.',
  EACCES: NOT_ALLOWED,
  EPERM: NOT_ALLOWED,
  ENOTDIR: 'a file is in the place of one of its folders.',
  EIO: 'the disk reported an input/output error.',
};

const systemErrorSchema = z.object({ code: z.string(), syscall: z.string(), message: z.string() });

/** The system's errors that can only come from writing, and say where. */
const failedWriteSchema = z
  .object({ code: z.string(), syscall: z.string(), path: z.string(), dest: z.string().optional() })
  .refine(
    ({ code, syscall }) => /^(ENOSPC|EDQUOT|EROFS)$/.test(code) || /^(mkdir|mkdtemp|unlink|rmdir)$/.test(syscall),
  );

/** The system's refusal to write `path` as a failure that names it and the cause. Any other error stays as it is. */
export function writeFailure(path: string, error: unknown): unknown {
  const { data } = systemErrorSchema.safeParse(error);
  if (!data) return error;
  return new Failure('unexpected', `${path} could not be written: ${WRITE_CAUSES[data.code] ?? `${data.message}.`}`);
}

export function describeFailure(thrown: unknown): FailureInfo {
  const { data: write } = failedWriteSchema.safeParse(thrown);
  const error = write ? writeFailure(write.dest ?? write.path, thrown) : thrown;
  if (error instanceof Failure) return error.info;
  return { kind: 'unexpected', message: error instanceof Error ? error.message : String(error) };
}
