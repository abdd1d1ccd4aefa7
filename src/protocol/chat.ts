import * as z from 'zod';
import type { ApprovalRequest } from '../agent/approval';
import type { Evidence, Header, Proved } from '../agent/journal/entries';
import type { Item } from '../agent/journal/transcript';
import type { Live } from '../agent/live';
import type { Spend } from '../base/cost';
import type { FailureInfo } from '../base/failure';
import type { ChatSummary } from '../chat/history';
import type { ChatStatus } from './chat-status';

export type { ApprovalField, ApprovalRequest } from '../agent/approval';
export type { Evidence, Proved } from '../agent/journal/entries';
export type { Item } from '../agent/journal/transcript';
export type { Live } from '../agent/live';
export type { PlanStep } from '../agent/journal/entries';

export interface ChatView {
  id: string;
  /** Nothing has been said in it yet. */
  isEmpty: boolean;
  title: string | undefined;
  issue: Header['issue'];
  running: boolean;
  /** Another window has this chat open, so this one only shows it. */
  elsewhere: boolean;
  acceptEdits: boolean;
  planFirst: boolean;
  /** The answers to offer, while the turn has ended on a question. */
  options: string[] | undefined;
  /** The plan that waits for approval. */
  plan: string | undefined;
  spend: Spend;
  model: string;
  /** Undefined for the model's own default. */
  effort: string | undefined;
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
interface InstallView {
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
  kind: 'file' | 'folder' | 'issue' | 'skill';
  /** What goes after the @, or after a skill's slash. */
  text: string;
  label: string;
  detail: string;
}

export type { ChatSummary };

/** A chat of this window that works, or waits for the user. */
export interface ActiveChat extends Pick<ChatSummary, 'id' | 'title' | 'issue' | 'spend'> {
  status: ChatStatus;
}

/** The fields that each chat keeps for itself, also while another is shown. */
export interface OwnState {
  changes: ChangesRow[];
  evidence: Evidence[];
  proof: Proved | undefined;
  installs: InstallView[];
  /** Set while a command runs that the user started from the chat. */
  usersCommand: { kind: 'checks' | 'proof' | 'install'; lastLine: string } | undefined;
  approval: { id: string; request: ApprovalRequest } | undefined;
  /** Why the latest message could not be sent. */
  sendFailure: FailureInfo | undefined;
}

/** All but the two lists are those of the chat that is shown. */
export interface ChatState extends OwnState {
  chat: ChatView;
  transcript: TranscriptWindow;
  live: Live | undefined;
  attachments: AttachmentView[];
  mentions: { query: string; matches: Mention[] } | undefined;
  activeChats: ActiveChat[];
  /** Set while the list of chats is open. `chats` is undefined until they have been read. */
  history: { query: string; chats: ChatSummary[] | undefined; more: number } | undefined;
}

export type ChatEvent =
  // Keeps the webview's items from `first` up to `from`, and puts these after them.
  | { type: 'transcript'; first: number; from: number; items: Item[] }
  | { type: 'focusMessage' }
  // Puts text back in a chat's message box.
  | { type: 'putBack'; chatId: string; text: string };

const id = z.string();

/** Every intent names the chat that the user was looking at. */
export const fromChatSchema = z.object({ chatId: id });

export const chatIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('send'), text: z.string() }),
  z.object({ type: z.literal('stop') }),
  z.object({ type: z.literal('continue') }),
  z.object({ type: z.literal('rewind'), turn: z.number() }),
  z.object({ type: z.literal('takeOver') }),
  z.object({ type: z.literal('newChat') }),
  z.object({ type: z.literal('chatAboutIssue'), id, isFresh: z.boolean().optional() }),
  z.object({ type: z.literal('selectModel') }),
  z.object({ type: z.literal('setAcceptEdits'), on: z.boolean() }),
  z.object({ type: z.literal('setPlanFirst'), on: z.boolean() }),
  z.object({ type: z.literal('approvePlan'), text: z.string() }),
  z.object({ type: z.literal('answer'), text: z.string() }),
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
  z.object({ type: z.literal('prove') }),
  z.object({ type: z.literal('install') }),
  z.object({ type: z.literal('skipInstall') }),
  z.object({ type: z.literal('stopUsersCommand') }),
]);

export const composerIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('findMentions'), query: z.string() }),
  z.object({ type: z.literal('findSkills'), query: z.string() }),
  z.object({ type: z.literal('attachImage'), name: z.string(), base64: z.base64() }),
  z.object({ type: z.literal('detach'), id }),
]);

export const historyIntentSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('searchChats'), query: z.string() }),
  z.object({ type: z.literal('closeHistory') }),
  z.object({ type: z.literal('openChat'), id }),
  z.object({ type: z.literal('putChatAway'), id }),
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
