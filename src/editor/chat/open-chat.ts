import type { Entry, Header } from '../../agent/journal/entries';
import type { JournalStore, OpenJournal } from '../../agent/journal/journal-store';
import { advanceLive, type Live, WORKING } from '../../agent/live';
import { Failure } from '../../base/failure';
import { createQueue } from '../../base/waiting';
import { type Chat, openChat } from '../../chat/chat';
import { chatHeader, type ChatSetup } from '../../chat/setup';
import type { OwnState } from '../../protocol/chat';
import type { Log } from '../log';
import { HeldChat } from './held-chat';

/** What the panel shows of a chat in which nothing is going on. */
const NOTHING: OwnState = {
  changes: [],
  evidence: [],
  proof: undefined,
  installs: [],
  usersCommand: undefined,
  approval: undefined,
  sendFailure: undefined,
};

export type ChatChange = { type: 'shown' | 'loaded' | 'state' } | { type: 'entry'; entry: Entry };

export interface ChatNeeds {
  setupFor(open: OpenChat): ChatSetup;
  journals: JournalStore;
  log: Log;
}

export interface ChatName {
  id: string;
  issue?: Header['issue'];
  /** It has no message yet, and so no journal. Its journal will take this id. */
  isBlank: boolean;
}

/** One of the window's chats, with all that it owns. It holds its journal only while it is shown or in use. */
export class OpenChat {
  /** Keeps the user's actions on this chat in order, such as a pasted image, Enter and Stop. */
  readonly inOrder = createQueue();
  state = NOTHING;
  live: Live = WORKING;
  /** A command waits for the user to review the staged changes. */
  private awaitsReview = false;
  private readonly inTurn = createQueue();
  private readonly held: HeldChat;
  private blankAcceptsEdits = false;
  private blankPlansFirst = false;
  private users = 0;
  private isClosed = false;
  private creating: Promise<OpenJournal> | undefined;

  constructor(
    public name: ChatName,
    private readonly needs: ChatNeeds,
    private readonly onChange: (change: ChatChange) => void,
  ) {
    this.held = new HeldChat({
      open: (claim) => needs.journals.open(this.id, claim),
      chatOn: (journal) => this.chatOn(journal),
      onLoaded: (journal) => this.onLoaded(journal),
      log: needs.log,
    });
  }

  get id(): string {
    return this.name.id;
  }

  /** Undefined while it is blank, or at rest. */
  get chat(): Chat | undefined {
    return this.held.loaded?.chat;
  }

  /** Another window holds the chat, or did until it crashed a moment ago. */
  get elsewhere(): boolean {
    return this.held.elsewhere;
  }

  get running(): boolean {
    return this.chat?.transcript.idle === false && !this.elsewhere && !this.held.isHalted;
  }

  get isAwaitingReview(): boolean {
    return this.awaitsReview;
  }

  get isInUse(): boolean {
    return this.users > 0;
  }

  get acceptsEdits(): boolean {
    return this.chat?.acceptsEdits ?? this.blankAcceptsEdits;
  }

  get plansFirst(): boolean {
    return this.chat?.plansFirst ?? this.blankPlansFirst;
  }

  /** Sets fields of the panel, which has them whenever this chat is the one that is shown. */
  show(state: Partial<OwnState>): void {
    this.state = { ...this.state, ...state };
    this.onChange({ type: 'state' });
  }

  /** Acts on the chat, which is started if it was blank and stays open meanwhile. Refuses while it is open elsewhere. */
  async use<T>(task: (chat: Chat) => T | Promise<T>): Promise<T> {
    this.users++;
    try {
      return await task(await this.inTurn(() => this.writable()));
    } finally {
      this.users--;
      this.onChange({ type: 'state' });
    }
  }

  /** Has the agent work until its turn ends. */
  run(): Promise<void> {
    return this.use(async (chat) => {
      try {
        const { reason, failure } = await chat.run();
        this.needs.log.info(`A turn ended: ${reason}${failure ? `. ${failure.message}` : ''}`);
      } catch (error) {
        if (this.chat !== chat || this.elsewhere) return;
        this.held.isHalted = true;
        throw error;
      }
    });
  }

  /** Stops the agent. It first waits for a run that is about to start, so that it stops that too. */
  async stop(): Promise<void> {
    await this.inTurn(() => Promise.resolve());
    await this.chat?.stop();
  }

  async whileAwaitingReview(review: Promise<void>): Promise<void> {
    this.awaitsReview = true;
    this.show({});
    await review.finally(() => {
      this.awaitsReview = false;
      this.show({});
    });
  }

  async setAcceptsEdits(on: boolean): Promise<void> {
    if (!this.name.isBlank) return this.use((chat) => chat.setAcceptsEdits(on));
    this.blankAcceptsEdits = on;
    this.show({});
  }

  async setPlanFirst(on: boolean): Promise<void> {
    if (!this.name.isBlank) return this.use((chat) => chat.setPlanFirst(on));
    this.blankPlansFirst = on;
    this.show({});
  }

  load(): Promise<void> {
    return this.inTurn(async () => (this.held.loaded || !this.isStored() ? undefined : this.held.reopen('if_free')));
  }

  /** Follows what another window writes, and takes over once it lets go. */
  catchUp(): Promise<void> {
    return this.inTurn(async () => (this.elsewhere ? this.held.follow() : undefined));
  }

  takeOver(): Promise<void> {
    return this.inTurn(async () => (this.elsewhere ? this.held.reopen('by_force') : undefined));
  }

  /** Lets go of the journal, for another window or the command line. `may` is asked after the earlier actions. */
  rest(may = (): boolean => true): Promise<void> {
    return this.inTurn(async () => (may() ? this.held.release() : undefined));
  }

  /** The window is going away, so a run is left for the next one to mark as interrupted. */
  async close(): Promise<void> {
    this.isClosed = true;
    // Ending half way through would leave its lock behind.
    await this.creating?.catch(() => undefined);
    await this.held.loaded?.journal.close();
  }

  /** Whether it has a journal. A blank chat may have got one since, in another window or just before a crash. */
  isStored(): boolean {
    return !this.name.isBlank || this.needs.journals.has(this.id);
  }

  private async writable(): Promise<Chat> {
    if (!this.isStored()) {
      const header = await chatHeader(this.needs.setupFor(this), this.name.issue);
      // That can wait for the user's answer about an MCP server, and closing the window is one.
      if (this.isClosed) throw new Failure('conflict', 'The window is closing, so the message was not sent.');
      const journal = await (this.creating = this.needs.journals.create({ ...header, id: this.id }));
      this.held.adopt(journal);
      if (this.blankAcceptsEdits) this.chat?.setAcceptsEdits(true);
      if (this.blankPlansFirst) this.chat?.setPlanFirst(true);
    }
    return this.held.writable();
  }

  private chatOn(journal: OpenJournal): Chat {
    return openChat(journal, this.needs.setupFor(this), {
      onEntry: (entry) => {
        if (['reply', 'result', 'end'].includes(entry.type)) this.live = WORKING;
        this.onChange({ type: 'entry', entry });
      },
      onProgress: (progress) => {
        this.live = advanceLive(this.live, progress);
        this.onChange({ type: 'state' });
      },
    });
  }

  private onLoaded({ header }: OpenJournal): void {
    this.name = { id: this.id, issue: header.issue, isBlank: false };
    this.live = WORKING;
    this.onChange({ type: 'loaded' });
  }
}
