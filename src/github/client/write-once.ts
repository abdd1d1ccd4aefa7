import { failedAs } from '../../base/failure';

/**
 * GitHub has no ids for making a write once. So when a write fails, `find` looks for its result, which a lost reply or
 * another process may have left. It is sent a second time only if it went unanswered and left nothing.
 */
export async function writeOnce<T>(write: () => Promise<T>, find: () => Promise<T | undefined>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await write();
    } catch (error) {
      if (!failedAs(error, 'offline', 'unavailable', 'refused')) throw error;
      const found = await find();
      if (found !== undefined) return found;
      if (attempt === 2 || error.info.kind === 'refused') throw error;
    }
  }
}
