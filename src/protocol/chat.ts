import * as z from 'zod';
import type { ApprovalRequest } from '../agent/approval';
import type { Evidence } from '../agent/journal/entries';
import type { Item } from '../agent/journal/transcript';
import type { Live } from '../agent/live';
import type { Spend } from '../base/cost';
import type { FailureInfo } from '../base/failure';

export type { ApprovalField, ApprovalRequest } from '../agent/approval';
export type { Evidence } from '../agent/journal/entries';
export type { Item } from '../agent/journal/transcript';
export type { Live } from '../agent/live';
export type { PlanStep, Question } from '../agent/journal/entries';

export interface ChatView {
  /** Undefined until the first message is sent. */
  id: string | undefined;
  title: string | undefined;
  issue: { identifier: string; title: string } | undefined;
  running: boolean;
  /** Another window has this chat open, so this one only shows it. */
  elsewhere: boolean;
  acceptEdits: boolean;
  spend: Spend;
  model: string;
  /** Why the agent cannot use files in this window, if it cannot. */
  filesBlocked: 'untrusted' | 'no_folder' | undefined;
}

/** The newest items of the transcript. `first` is the position of the first of them in the whole. */
export interface TranscriptWindow {
  first: number;
  items: Item[];
}

export interface ChangedFile {
  id: string;
  name: string;
  kind: 'edit' | 'create' | 'delete' | 'move';
  movedTo: string | undefined;
  added: number;
  removed: number;
  /** Set when most of the file would go: how many lines it has now. */
  massDeletionOf: number | undefined;
  outOfDate: number;
  runsCode: boolean;
}

/** One file, or in a flood of them, all of those in a folder. */
export interface ChangesRow {
  name: string;
  files: ChangedFile[];
}

/** An install that accepted changes call for. */
export interface InstallView {
  command: string;
  folder: string;
  isSandboxed: boolean;
}

export interface AttachmentView {
  id: string;
  label: string;
  kind: 'selection' | 'image' | 'text';
}

export interface Mention {
  kind: 'file' | 'issue';
  /** What goes after the @. */
  text: string;
  label: string;
  detail: string;
}

export interface ChatSummary {
  id: string;
  title: string;
  issue: string | undefined;
  updatedAt: number;
  spend: Spend;
  stagedFiles: number;
}

export interface ChatState {
  chat: ChatView;
  transcript: TranscriptWindow;
  live: Live | undefined;
  changes: ChangesRow[];
  evidence: Evidence[];
  installs: InstallView[];
  /** Set while a command runs that the user started from the chat. */
  usersCommand: { kind: 'checks' | 'install'; lastLine: string } | undefined;
  approval: { id: string; request: ApprovalRequest } | undefined;
  attachments: AttachmentView[];
  mentions: { query: string; matches: Mention[] } | undefined;
  /** Set while the list of chats is open. */
  history: { query: string; chats: ChatSummary[]; more: number } | undefined;
}

export type ChatEvent =
  // Keeps the webview's items from `first` up to `from`, and puts these after them.
  | { type: 'transcript'; first: number; from: number; items: Item[] }
  | { type: 'focusMessage' }
  | { type: 'unsent'; text: string; failure: FailureInfo };

const id = z.string();

export const chatIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('send'), text: z.string() }),
  z.object({ type: z.literal('stop') }),
  z.object({ type: z.literal('continue') }),
  z.object({ type: z.literal('newChat') }),
  z.object({ type: z.literal('chatAboutIssue'), id }),
  z.object({ type: z.literal('selectModel') }),
  z.object({ type: z.literal('setAcceptEdits'), on: z.boolean() }),
  z.object({ type: z.literal('showEarlier') }),
  z.object({ type: z.literal('unblockFiles') }),
  // A reference is text from a reply, such as src/app.ts:12. The path guard judges it.
  z.object({ type: z.literal('openReference'), reference: z.string() }),
]);

export const approvalIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('approve'), id, choice: z.string(), values: z.record(z.string(), z.string()) }),
  z.object({ type: z.literal('decline'), id, note: z.string() }),
]);

export const reviewIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('review'), file: id.optional() }),
  z.object({ type: z.literal('acceptAll'), files: z.array(id).optional() }),
  z.object({ type: z.literal('rejectAll'), files: z.array(id).optional() }),
  z.object({ type: z.literal('undo'), turn: z.number() }),
]);

export const commandIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('runChecksAgain') }),
  z.object({ type: z.literal('install') }),
  z.object({ type: z.literal('skipInstall') }),
  z.object({ type: z.literal('stopUsersCommand') }),
]);

export const composerIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('findMentions'), query: z.string() }),
  z.object({ type: z.literal('attachImage'), name: z.string(), base64: z.base64() }),
  z.object({ type: z.literal('detach'), id }),
]);

export const historyIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('searchChats'), query: z.string() }),
  z.object({ type: z.literal('closeHistory') }),
  z.object({ type: z.literal('openChat'), id }),
  z.object({ type: z.literal('deleteChat'), id }),
  z.object({ type: z.literal('exportChat'), id }),
]);

export type ChatIntent = z.infer<
  | typeof chatIntentSchema
  | typeof approvalIntentSchema
  | typeof reviewIntentSchema
  | typeof commandIntentSchema
  | typeof composerIntentSchema
  | typeof historyIntentSchema
>;
