import * as z from 'zod';
import type { Spend } from '../base/cost';
import type { FailureInfo } from '../base/failure';

interface LinkView {
  id: string;
  title: string;
  url: string;
  description: string;
}

export interface RelatedView {
  id: string;
  kind: 'issue' | 'file';
  /** An identifier or a file's name. */
  label: string;
  /** A title or a folder. */
  detail: string;
}

export interface FindingsView {
  at: number;
  /** The issue's title or description has changed since. */
  isStale: boolean;
  links: LinkView[];
  related: RelatedView[];
  dismissed: number;
  versions: string[];
  remarks: string[];
}

/** Where the issue's resources comment stands. `outdated`: the links here are not the ones that were posted. */
export type PostView =
  | { status: 'posting' }
  | { status: 'posted' | 'outdated'; url: string }
  | { status: 'teammate'; url: string; author: string };

/** The latest research in this window, while it runs or if it added nothing. */
export type AttemptView =
  | { status: 'running'; text: string; retry?: { failure: FailureInfo; at: number } }
  | { status: 'failed'; failure: FailureInfo }
  | { status: 'empty'; message: string }
  | { status: 'stopped' };

export interface ResourcesView {
  issueId: string;
  attempt: AttemptView | undefined;
  findings: FindingsView | undefined;
  post: PostView | undefined;
  spend: Spend;
}

export type AutomaticView =
  | { status: 'offer'; dailyUsd: number }
  | { status: 'capped'; dailyUsd: number }
  | { status: 'failed'; failure: FailureInfo };

export interface ResourcesState {
  /** Of the issue that is open. */
  resources: ResourcesView | undefined;
  automaticResources: AutomaticView | undefined;
}

const id = z.string();

export const resourceIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('findResources'), id }),
  z.object({ type: z.literal('stopResources'), id }),
  z.object({ type: z.literal('postResources'), id }),
  z.object({ type: z.literal('addResourcesToChat'), id }),
  z.object({ type: z.literal('dismissResource'), id, item: id }),
  z.object({ type: z.literal('restoreResources'), id }),
  z.object({ type: z.literal('openRelated'), id, item: id }),
]);

export const automaticIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('chooseAutomaticResources'), mode: z.enum(['off', 'find', 'findAndPost']) }),
  z.object({ type: z.literal('openResourceSettings') }),
  z.object({ type: z.literal('hideAutomaticNotice') }),
]);

export type ResourceIntent = z.infer<typeof resourceIntentSchema | typeof automaticIntentSchema>;
