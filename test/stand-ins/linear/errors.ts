import { GraphQLError } from 'graphql';

function linearError(message: string, type: string, code: string, statusCode: number, more = {}) {
  return new GraphQLError(message, { extensions: { type, code, statusCode, userError: true, ...more } });
}

export const inputError = (message: string) => linearError(message, 'invalid input', 'INPUT_ERROR', 400);

export const invalidArgument = (userPresentableMessage: string) =>
  linearError('Argument Validation Error', 'invalid input', 'INVALID_INPUT', 400, { userPresentableMessage });

export const notFound = (type: string) =>
  linearError(`Entity not found: ${type}`, 'invalid input', 'INPUT_ERROR', 400, {
    userPresentableMessage: `Could not find referenced ${type}.`,
  });

export const invalidQuery = (message: string) =>
  linearError(message, 'graphql error', 'GRAPHQL_VALIDATION_FAILED', 400);

export const unauthenticated = () =>
  linearError('Authentication required, not authenticated', 'authentication error', 'AUTHENTICATION_ERROR', 401);

export const forbidden = (message: string) => linearError(message, 'forbidden', 'FORBIDDEN', 403);

export const rateLimited = () => linearError('Rate limit exceeded', 'ratelimited', 'RATELIMITED', 429);
