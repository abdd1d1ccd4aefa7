import type { FailureInfo } from '../../base/failure';
import type { ModelRequest, Refusal, Reply } from '../model';

export const TOO_LONG_MESSAGE = 'This is more than the model can read at once. Send less, or start a new chat.';

// The API tells its refusals apart only in words, and gateways have words of their own.
const TOO_LONG = /context (limit|length|window)|too many (input )?tokens|(input|prompt) is too long/i;
const OPTIONS =
  /eager_input_streaming|cache_control|output_config|thinking\.(display|type|adaptive)|adaptive thinking/i;
const THINKING = /thinking|signature|different conversation|cannot be modified/i;

/** What can be done about a request that failed: send less, send something else, or wait. */
export function remedyFor(
  error: unknown,
  failure: FailureInfo,
  { tools }: ModelRequest,
): Pick<Reply, 'failure' | 'refusal' | 'isBusy'> {
  const status = error instanceof Error && 'status' in error ? Number(error.status) : NaN;
  if (status === 429 || status === 529 || (status >= 502 && status <= 504)) return { failure, isBusy: true };
  if (failure.kind !== 'refused' || ![400, 403, 422].includes(status)) return { failure };

  const { message } = failure;
  if (TOO_LONG.test(message)) {
    return { failure: { ...failure, kind: 'too_long', message: TOO_LONG_MESSAGE } };
  }
  const tool = tools[Number(/\btools[.[](\d+)/.exec(message)?.[1])];
  const web = /web[ _]?(search|fetch)/i.exec(message)?.[1]?.toLowerCase();
  const name = tool && 'name' in tool ? tool.name : web && `web_${web}`;
  if (status === 403) return { failure, refusal: name ? { about: 'tool', name } : undefined };
  const about = THINKING.test(message) ? 'thinking' : /image|pdf|document/i.test(message) ? 'images' : 'unknown';
  const refusal: Refusal = OPTIONS.test(message) ? { about: 'options' } : name ? { about: 'tool', name } : { about };
  return { failure, refusal };
}
