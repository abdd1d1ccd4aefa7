import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { sendJson } from '../http';
import type { ErrorReply } from './replies';

/** The request broke a rule of the API. */
export class Rejection extends Error {
  constructor(
    message: string,
    readonly errorCode?: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

export function rejectIf(broken: unknown, message: string, errorCode?: string) {
  if (broken) throw new Rejection(message, errorCode);
}

export const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll('-', '').slice(0, 24)}`;

const usualErrors: Record<number, [type: string, message: string]> = {
  401: ['authentication_error', 'Invalid API key.'],
  402: ['billing_error', 'The credit balance is too low.'],
  403: ['permission_error', 'This key may not use that resource.'],
  404: ['not_found_error', 'Not found.'],
  408: ['timeout_error', 'The request timed out.'],
  429: ['rate_limit_error', 'The rate limit was exceeded.'],
  529: ['overloaded_error', 'Overloaded'],
};

export function sendError(response: ServerResponse, { status, type, errorCode, message, headers }: ErrorReply) {
  const usual =
    usualErrors[status] ??
    (status < 500 ? ['invalid_request_error', 'Invalid request.'] : ['api_error', 'Internal server error.']);
  const error = {
    type: type ?? usual[0],
    message: message ?? usual[1],
    ...(errorCode && { details: { error_code: errorCode } }),
  };
  const id = newId('req');
  sendJson(response, status, { type: 'error', request_id: id, error }, { 'request-id': id, ...headers });
}
