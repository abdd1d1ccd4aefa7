import { Failure, isTransient } from '../../base/failure';

/** Makes an outage or a rate limit at GitHub pause the run, as any other fault of the network does. */
export async function pausingOnOutage<T>(request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    if (!(error instanceof Failure) || !isTransient(error.info)) throw error;
    throw new Failure(error.info.kind, error.message, { ...error.info, code: 'machine' });
  }
}
