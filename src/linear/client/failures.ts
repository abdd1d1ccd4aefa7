import * as z from 'zod';
import { blockedOnTheWay, networkFailure } from '../../base/connections/failures';
import { Failure, type FailureInfo } from '../../base/failure';

export function linearFailure(kind: FailureInfo['kind'], message: string, retryAt?: number): Failure {
  return new Failure(kind, message, { service: 'linear', retryAt });
}

export function connectionFailure(error: unknown): Failure {
  if (error instanceof Error && error.name === 'TimeoutError') {
    return linearFailure('offline', 'Linear did not answer in time. Check your network.');
  }
  return networkFailure(error, 'linear') ?? linearFailure('offline', 'Linear cannot be reached. Check your network.');
}

const extensionsSchema = z.object({ type: z.string(), code: z.string(), userPresentableMessage: z.string() }).partial();

const refusalSchema = z.object({
  status: z.number(),
  headers: z.custom<Headers>(),
  errors: z.array(z.object({ message: z.string(), extensions: extensionsSchema.optional() })).catch([]),
});
type Refusal = z.infer<typeof refusalSchema>;

/** The HTTP reply behind an error of the SDK. Undefined when no whole reply arrived. */
export function refusalIn(error: unknown): Refusal | undefined {
  return z.object({ raw: z.object({ response: refusalSchema }) }).safeParse(error).data?.raw.response;
}

export function isRateLimit({ status, errors }: Refusal): boolean {
  const { type, code } = errors[0]?.extensions ?? {};
  return status === 429 || type === 'ratelimited' || code === 'RATELIMITED';
}

// The SDK's own classes are no help here: they ignore `code`, and call every bare 4xx an authentication error.
export function refusalFailure({ status, errors: [error] }: Refusal): Failure {
  const { type = '', code, userPresentableMessage } = error?.extensions ?? {};
  const said = userPresentableMessage ?? error?.message ?? `HTTP ${status}`;
  const raw = error?.message ?? '';

  if (status === 401 || type === 'authentication error' || code === 'AUTHENTICATION_ERROR') {
    return linearFailure('unauthorized', 'Linear rejected your key or sign-in. It may have expired or been revoked.');
  }
  if (/^entity not found/i.test(raw)) return linearFailure('not_found', `Linear has no such record. ${said}`);
  if (/^conflict on insert/i.test(raw)) return linearFailure('conflict', 'It was saved in Linear and then deleted.');
  if (/invalid scope/i.test(raw)) {
    return linearFailure('unauthorized', 'Your Linear key or sign-in is read-only. Connect one that can write.');
  }
  if (status >= 500 || status === 408 || ['internal error', 'network error', 'lock timeout'].includes(type)) {
    return linearFailure('unavailable', `Linear had a problem (${said}). Try again in a moment.`);
  }
  if (error) return linearFailure('refused', `Linear refused the request: ${said}`);
  if (status === 403) return blockedOnTheWay('linear');
  return linearFailure(
    'unavailable',
    `The reply (${said}) did not come from Linear’s API. Check its address and your proxy.`,
  );
}
