import { blockedOnTheWay, networkFailure } from '../../base/connections/failures';
import { describeFailure, Failure, type FailureInfo } from '../../base/failure';
import { TOO_LONG_MESSAGE } from './refusals';

export async function toFailure(error: unknown): Promise<Failure> {
  const sdk = await import('./sdk');
  const fail = (kind: FailureInfo['kind'], message: string, retryAt?: number): Failure =>
    new Failure(kind, message, { service: 'anthropic', retryAt });

  if (error instanceof Failure) return error;
  const onTheWay = networkFailure(error, 'anthropic');
  if (onTheWay) return onTheWay;
  if (error instanceof sdk.APIConnectionTimeoutError) return fail('unavailable', 'Anthropic stopped answering.');
  if (error instanceof sdk.APIConnectionError) {
    return fail('offline', 'The connection to Anthropic failed. Check your network.');
  }
  if (!(error instanceof sdk.APIError)) {
    return error instanceof sdk.AnthropicError
      ? fail('unavailable', 'The reply from Anthropic broke off.')
      : fail('unexpected', describeFailure(error).message);
  }

  const { status, type, errorCode, apiMessage, headers } = error as InstanceType<
    typeof sdk.APIError<number | undefined>
  >;
  const said = apiMessage ?? `HTTP ${String(status)}`;
  if (status === 401) return fail('unauthorized', 'Anthropic rejected your API key.');
  if (status === 403 && !type && !apiMessage) return blockedOnTheWay('anthropic');
  if ((status === 400 && /anthropic-workspace-id/i.test(said)) || (status === 404 && /^workspace\b/i.test(said))) {
    const message = `This key needs the id of an Anthropic workspace that it may use. Anthropic said: ${said}`;
    return new Failure('unauthorized', message, { service: 'anthropic', fix: 'workspace' });
  }
  if (status === 402 || errorCode?.includes('spend_limit') || /usage limits?|credit balance/i.test(said)) {
    return fail('spend_limit', `Your Anthropic account cannot spend more: ${said}`);
  }
  if (status === 429 || type === 'rate_limit_error') {
    return fail('rate_limited', 'Anthropic’s rate limit was reached.', retryTime(headers));
  }
  if (status === 413 || /prompt is too long/i.test(said)) {
    return fail('too_long', TOO_LONG_MESSAGE);
  }
  if (status === 404) return fail('not_found', `Anthropic does not offer this model (${said}). Select another.`);
  if (status === 529 || type === 'overloaded_error') {
    return fail('unavailable', 'Anthropic is overloaded.', retryTime(headers));
  }
  if (status === undefined || status === 408 || status === 409 || status >= 500) {
    return fail('unavailable', `Anthropic had a problem: ${said}`, retryTime(headers));
  }
  return fail('refused', `Anthropic refused the request: ${said}`);
}

function retryTime(headers: Headers | undefined): number | undefined {
  const ms = parseFloat(headers?.get('retry-after-ms') ?? '') || parseFloat(headers?.get('retry-after') ?? '') * 1000;
  return Number.isNaN(ms) ? undefined : Date.now() + ms;
}
