import type { FailureInfo } from '../base/failure';
import type { Tracker } from './client/tracker';

// Features take these types from here, since importing the client itself would load Linear's SDK.
export type { Credential, Tracker } from './client/tracker';

/** Makes a request with the caller's tracker and signal, and under the caller's rules for trying again. */
export type AskLinear = <T>(ask: (tracker: Tracker, signal: AbortSignal) => Promise<T>) => Promise<T>;

/** `waiting` means that it is saved, and that the outbox will send it later. Do not submit it again. */
export type Delivery<T> = { status: 'sent'; result: T } | { status: 'waiting'; failure: FailureInfo };
