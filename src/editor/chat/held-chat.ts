import type { Claim, OpenJournal } from '../../agent/journal/journal-store';
import { recover } from '../../agent/loop';
import { Failure } from '../../base/failure';
import type { Chat } from '../../chat/chat';
import type { Log } from '../log';
import { reportFailure } from '../notify';

interface Owner {
  open(claim: Claim): Promise<OpenJournal>;
  chatOn(journal: OpenJournal): Chat;
  onLoaded(journal: OpenJournal): void;
  log: Log;
}

/** A window's hold on one chat's journal, which only one window may write. Call its methods one at a time. */
export class HeldChat {
  loaded: { chat: Chat; journal: OpenJournal } | undefined;
  /** Its turn is over, though the journal could not say so, as on a full disk. The next action tries again. */
  isHalted = false;
  /** Another window took it over, so this one takes it back only when asked. */
  private wasTaken = false;

  constructor(private readonly owner: Owner) {}

  get elsewhere(): boolean {
    return this.loaded?.journal.writable === false;
  }

  /** Loads the chat if need be. Refuses while another window holds it. */
  async writable(): Promise<Chat> {
    if (!this.loaded) await this.reopen('if_free');
    else if (this.elsewhere) await this.follow();
    if (!this.loaded?.journal.writable)
      throw new Failure('conflict', 'This chat is open in another window. Go on there, or take it over.');
    if (this.isHalted) recover(this.loaded.chat.journal);
    this.isHalted = false;
    return this.loaded.chat;
  }

  /** Reads what another window has written since, and takes the journal if that window has let go. */
  async follow(): Promise<void> {
    const isLost = this.loaded?.journal.wasWritable === true;
    this.wasTaken ||= isLost;
    const journal = await this.owner.open(this.wasTaken ? 'never' : 'if_free');
    if (!isLost && !journal.writable && journal.entries.length === this.loaded?.journal.entries.length) return;
    await this.release();
    this.adopt(journal);
  }

  async reopen(claim: Claim): Promise<void> {
    const journal = await this.owner.open(claim);
    this.wasTaken = false;
    await this.release();
    this.adopt(journal);
  }

  /** Stops the agent and closes the journal. */
  async release(): Promise<void> {
    const { chat, journal } = this.loaded ?? {};
    await chat?.stop().catch((error: unknown) => this.owner.log.error(error));
    await chat?.area.exclusively(async () => journal?.close());
    this.loaded = undefined;
  }

  /** Makes the chat from an open journal, after ending any turn that a crash left open. */
  adopt(journal: OpenJournal): void {
    this.isHalted = false;
    try {
      if (journal.writable) journal.keepingDate(() => recover(journal));
    } catch (error) {
      this.isHalted = true;
      void reportFailure(error, this.owner.log);
    }
    this.loaded = { journal, chat: this.owner.chatOn(journal) };
    this.owner.onLoaded(journal);
  }
}
