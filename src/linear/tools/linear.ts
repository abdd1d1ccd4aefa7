import * as z from 'zod';
import { describeFailure, Failure, type FailureInfo } from '../../base/failure';
import type { Secrets } from '../../workspace/secrets/secrets';
import type { Outbox } from '../issues/outbox';
import type { Tracker } from '../tracker';

/** What the Linear tools of one conversation share. */
export interface Linear {
  tracker(): Promise<Tracker>;
  outbox(): Promise<Outbox>;
  secrets: Secrets;
  /** The issue that the conversation is about. */
  issueId: string | undefined;
  /** The id or key of the team that new issues go to when nothing else decides. */
  defaultTeam: string | undefined;
}

export const issueArgument = z.string().trim().min(1).describe('Such as ENG-42');

const NEXT_STEPS: Partial<Record<FailureInfo['kind'], string>> = {
  not_found: 'Look for it with search_issues.',
  not_connected: 'Ask the user to connect Linear, and go on without it.',
  unauthorized: 'Ask the user to connect Linear again, and go on without it.',
};

/** Makes a request. A failure is worded for the user, so this adds what the model should do next. */
export async function askLinear<T>(linear: Linear, request: (tracker: Tracker) => Promise<T>): Promise<T> {
  try {
    return await request(await linear.tracker());
  } catch (error) {
    const { kind, message } = describeFailure(error);
    throw new Failure(kind, `${message} ${NEXT_STEPS[kind] ?? 'Tell the user, and go on without it.'}`);
  }
}
