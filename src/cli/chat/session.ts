import { type ApprovalRequest, type Approver, refuseAll } from '../../agent/approval';
import type { Header } from '../../agent/journal/entries';
import type { OpenJournal } from '../../agent/journal/journal-store';
import { openQuestion } from '../../agent/journal/questions';
import { recover } from '../../agent/loop';
import type { Model } from '../../agent/model';
import type { Report } from '../../agent/tool';
import { withSettings } from '../../app/app';
import { chatSetupOf } from '../../app/options';
import { startChatTools } from '../../app/tools';
import { Failure } from '../../base/failure';
import { type Chat, openChat } from '../../chat/chat';
import { openChats } from '../../chat/chats';
import { proposedPlan } from '../../chat/plan-first';
import { chatHeader, type ChatSetup } from '../../chat/setup';
import { evidenceFor } from '../../shell/draft/evidence';
import { neededInstalls } from '../../shell/draft/installs';
import type { ChatArgs } from '../commands';
import { warnOfEffort } from '../effort';
import type { Host } from '../host';
import { listChanges, reportRefused, reportStaged, reportUnsent } from './leftovers';
import { createPrinter } from './printer';

// A script has no next chat in which a slow MCP server could be ready.
const UNATTENDED_LISTING_MS = 60_000;

/** One chat, as the terminal drives it. */
export interface Session {
  readonly chat: Chat;
  readonly modelId: string;
  /** Runs a turn and offers its review. With no text it goes on with the last one. Says whether the agent finished. */
  work(text: string | undefined, signal: AbortSignal): Promise<boolean>;
  /** Offers the staged changes. What the user says in rejecting some is returned, for the agent. */
  review(signal: AbortSignal): Promise<string | undefined>;
  /** Runs the commands of the evidence again, with no request to the model. */
  recheck(signal: AbortSignal): Promise<void>;
  prove(signal: AbortSignal): Promise<void>;
  /** Says what is still undone, if anything. */
  reportLeftovers(): Promise<boolean>;
}

export async function openSession(args: ChatArgs, model: Model, host: Host): Promise<Session> {
  const { screen, dialog } = host;
  // Learns the model's limits while the chat is set up and the secret files are read.
  model.contextWindow(host.signal).catch(() => undefined);
  const refused: ApprovalRequest[] = [];
  let writesLinear = false;

  const approver: Approver = {
    async decide(request, signal) {
      if (!dialog) {
        refused.push(request);
        return refuseAll.decide(request, signal);
      }
      const verdict = await (await import('./approvals')).askApproval(dialog, request, signal);
      writesLinear ||= verdict.approved && request.kind === 'linear';
      return verdict;
    },
  };

  async function review(signal: AbortSignal, isAwaited = false): Promise<string | undefined> {
    if (!dialog || (await chat.area.reviews()).length === 0) return undefined;
    return (await import('./review')).reviewChanges(chat, dialog, { isAwaited, signal });
  }

  const report: Report = (progress) => printer.onProgress?.({ type: 'working', ...progress });

  async function reviewAndInstall(signal: AbortSignal): Promise<string | undefined> {
    const remarks = await review(signal);
    const installs = remarks ? [] : await neededInstalls(chat.area);
    if (installs.length > 0)
      await (await import('./install')).offerInstall(installs, { ...chat.scope, runner }, host, signal, report);
    return remarks;
  }

  /** In the editor a command waits beside the review. Here the review has to come to the user, or the wait to end. */
  async function untilReviewed(signal: AbortSignal): Promise<void> {
    const remarks = await review(signal, true);
    if (remarks) await chat.post(remarks);
    if (dialog || (await chat.area.reviews()).length === 0) return;
    const message = 'Your edits are not on the disk, and nobody is here to review them, so this did not run.';
    throw new Failure('refused', `${message} Finish without it, and say what is left to check.`);
  }

  const app = withSettings(host, {
    model: model.id,
    effort: args.effort,
    'limits.steps': args['max-steps'],
    'limits.usd': args.budget,
  });
  const mcp = dialog
    ? { user: (await import('../mcp-user')).mcpUser(dialog, host.signal) }
    : { listingMs: UNATTENDED_LISTING_MS };
  const warn = (message: string): void => screen.warn(message);
  const answerer = dialog ? 'present' : 'nobody';
  const { toolbox, runner, stopAll } = startChatTools(app, { warn, mcp, answerer });
  host.onClose(stopAll);
  const setup = chatSetupOf(app, {
    approver,
    isUnattended: !dialog,
    tools: (scope) => toolbox({ ...scope, untilReviewed }),
  });

  const printer = createPrinter(host, setup.limits(), () => chat.transcript);
  const chat = openChat(await openJournal(args, setup, host), setup, printer);
  printer.skipEarlier();
  const acceptsEdits = args['accept-edits'] ?? false;
  if (chat.acceptsEdits !== acceptsEdits) chat.setAcceptsEdits(acceptsEdits);
  if (args['plan-first'] && !chat.plansFirst) chat.setPlanFirst(true);
  if (args['approve-plan']) await chat.approvePlan();
  await warnOfEffort(app, model, host);

  async function answer(signal: AbortSignal): Promise<string | undefined> {
    const question = openQuestion(chat.journal.entries);
    return dialog && question && (await import('./question')).askQuestion(dialog, question, signal);
  }

  async function offerPlan(signal: AbortSignal): Promise<boolean> {
    const decision = await (await import('./plan-approval')).askAboutPlan(chat, host, signal);
    return decision ? work(decision.remarks, signal) : true;
  }

  async function work(given: string | undefined, signal: AbortSignal): Promise<boolean> {
    const text = given ?? (await answer(signal));
    if (text !== undefined) await chat.post(text);
    else if (proposedPlan(chat.journal.entries) !== undefined) return offerPlan(signal);
    const stop = (): void => void chat.stop().catch(() => undefined);
    const running = chat.run();
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    const { reason } = await running.finally(() => signal.removeEventListener('abort', stop));
    if (signal.aborted) return false;
    try {
      const remarks = (await answer(signal)) ?? (await reviewAndInstall(signal));
      if (remarks) return await work(remarks, signal);
      if (proposedPlan(chat.journal.entries) !== undefined) return await offerPlan(signal);
      return reason === 'answered' || reason === 'finished';
    } catch (error) {
      if (error !== signal.reason) throw error;
      return false;
    }
  }

  return {
    chat,
    modelId: model.id,
    work,
    review: reviewAndInstall,
    async recheck(signal) {
      if ((await evidenceFor(chat.area)).length === 0)
        throw new Failure('not_found', 'No check has run on staged changes.');
      await (await import('../../chat/commands')).runChecksAgain({ ...chat.scope, runner }, signal, report);
      await listChanges(chat, await chat.area.reviews(), screen);
    },
    async prove(signal) {
      const [{ proveChanges }, { proverOf }] = await Promise.all([
        import('../../chat/prove'),
        import('../../app/proof'),
      ]);
      await proveChanges(chat.scope, proverOf(app), signal, report);
      await listChanges(chat, await chat.area.reviews(), screen);
    },
    async reportLeftovers() {
      const reports = [
        await reportStaged(chat, screen),
        reportRefused(refused, host),
        writesLinear && (await reportUnsent(host)),
      ];
      return reports.includes(true);
    },
  };
}

/** The editor keeps this folder's chats in the same place, so each host can open the other's. */
async function openJournal(args: ChatArgs, setup: ChatSetup, host: Host): Promise<OpenJournal> {
  const journals = openChats([host.folder]);
  if (!args.continue) {
    const issue = args.issue === undefined ? undefined : await issueNamed(args.issue, host);
    const journal = await journals.create(await chatHeader(setup, issue));
    host.onClose(async () => {
      await journal.close();
      if (!journal.entries.some(({ type }) => type === 'message')) await journals.remove(journal.header.id);
    });
    return journal;
  }

  const [latest] = await journals.list();
  if (!latest) throw new Failure('not_found', 'This folder has no chat to continue.');
  const journal = await journals.open(latest.id);
  host.onClose(() => journal.close());
  if (!journal.writable) {
    throw new Failure(
      'conflict',
      'The latest chat is open in the editor or in another terminal. Close it there first.',
    );
  }
  journal.keepingDate(() => recover(journal));
  return journal;
}

async function issueNamed(reference: string, host: Host): Promise<Header['issue']> {
  const { tracker } = await host.linear();
  host.screen.status('Reading the issue');
  const [{ id, identifier, title }] = await Promise.all([
    tracker.issue(reference, host.signal),
    host.secrets.refresh(host.signal),
  ]);
  host.screen.status();
  return { id, identifier, title: host.secrets.redact(title) };
}
