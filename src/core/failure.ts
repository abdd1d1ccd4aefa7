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
});

export type FailureInfo = z.infer<typeof failureInfoSchema>;
export type Service = NonNullable<FailureInfo['service']>;

/** A fault that we expect and can explain. Its kind decides whether to retry and which button to offer. */
export class Failure extends Error {
  readonly info: FailureInfo;

  constructor(kind: FailureInfo['kind'], message: string, details: Pick<FailureInfo, 'service' | 'retryAt'> = {}) {
    super(message);
    this.info = { kind, message, ...details };
  }
}

export function describeFailure(error: unknown): FailureInfo {
  if (error instanceof Failure) return error.info;
  return { kind: 'unexpected', message: error instanceof Error ? error.message : String(error) };
}
