import type { FailureInfo } from './failure';

/** The remark on a call whose program did not start. Journals store it, so it never changes. */
export const CANNOT_START = 'cannot start';

/** Whether Check Setup may say more: the fault is of a connection, the sandbox or the browser, or is unexplained. */
export function isSetupFault({ kind, fix, code }: FailureInfo): boolean {
  const isOfMachine = code === 'cannot_start' || code === 'machine';
  return isOfMachine || fix !== undefined || kind === 'unauthorized' || kind === 'offline' || kind === 'unexpected';
}
