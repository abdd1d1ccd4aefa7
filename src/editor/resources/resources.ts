import * as vscode from 'vscode';
import { Failure } from '../../base/failure';
import { createQueue } from '../../base/waiting';
import type { IssueDetail, IssueName } from '../../linear/issue';
import { resourceIntentSchema, type ResourcesView } from '../../protocol/resources';
import { changeSaved, findingsHere, readSaved } from '../../resources/saved';
import { postResources, resourcesComment, resourcesForChat } from '../../resources/share';
import type { Feature } from '../commands';
import type { Panel } from '../panel';
import { startAutomatic } from './automatic';
import { createResearcher, type ResearcherNeeds } from './researcher';
import { findingsView, itemId, keysOf, postView } from './views';

interface Needs extends ResearcherNeeds {
  panel: Panel;
  addToChat: (label: string, text: string) => Promise<void>;
}

interface Resources extends Feature<'resources'> {
  /** Stops all research in this window. */
  stop: () => void;
}

export function startResources(needs: Needs): Resources {
  const { panel, store, log, issues, workspace, addToChat } = needs;
  const researcher = createResearcher(needs, paint);
  const automatic = startAutomatic(needs, researcher);
  const inOrder = createQueue();
  const posting = new Set<string>();
  let loaded: IssueDetail | undefined;

  const detailOf = (id: string): IssueDetail | undefined => (loaded?.id === id ? loaded : undefined);
  const nameOf = async (id: string): Promise<IssueName> => detailOf(id) ?? (await issues.tracker()).issue(id);

  async function viewOf(issueId: string): Promise<ResourcesView> {
    // Taken first, so that finished research never shows beside the findings from before it.
    const attempt = researcher.attempt(issueId);
    const saved = await readSaved(store, issueId);
    const findings = await findingsHere(saved, workspace);
    const detail = detailOf(issueId);
    const comment = detail && resourcesComment(detail);
    const isRemarked = attempt?.status === 'empty' && findings?.remarks.includes(attempt.message);
    return {
      issueId,
      attempt: isRemarked ? undefined : attempt,
      findings: findings && findingsView(findings, saved, detail),
      post: posting.has(issueId) ? { status: 'posting' } : comment && (await postView(comment, findings, saved)),
      spend: saved.spend,
    };
  }

  function paint(): void {
    inOrder(async () => {
      panel.update({ resources: issues.openId === undefined ? undefined : await viewOf(issues.openId) });
    }).catch((error: unknown) => log.error(error));
  }

  /** Automatic mode is offered once the user has seen what it would bring. */
  async function find(id: string): Promise<void> {
    const { answer } = await researcher.find(id);
    if (answer.status === 'found') await automatic.offer();
  }

  async function post(id: string): Promise<void> {
    if (posting.has(id)) return;
    posting.add(id);
    paint();
    try {
      await postResources({ store, outbox: await issues.outbox() }, await nameOf(id), { replace: true });
    } finally {
      posting.delete(id);
      paint();
    }
  }

  async function openRelated(id: string, item: string): Promise<void> {
    const { findings } = await readSaved(store, id);
    const issue = findings?.issues.find((it) => itemId(it.id) === item);
    const name = findings?.files.find((it) => itemId(it) === item);
    if (issue) await issues.show(issue.id);
    if (!name) return;
    const { file, kind } = await workspace.resolve(name);
    if (kind !== 'file') throw new Failure('not_found', `${name} is no longer there.`);
    await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file));
  }

  panel.handle(resourceIntentSchema, {
    findResources: ({ id }) => find(id),
    stopResources: ({ id }) => researcher.stop(id),
    postResources: ({ id }) => post(id),
    openRelated: ({ id, item }) => openRelated(id, item),
    async addResourcesToChat({ id }) {
      const text = await resourcesForChat(needs, id, detailOf(id));
      if (text) await addToChat(`Resources for ${(await nameOf(id)).identifier}`, text);
    },
    async dismissResource({ id, item }) {
      await changeSaved(store, id, ({ findings, dismissed }) => {
        const keys = findings ? keysOf(findings).filter((key) => itemId(key) === item) : [];
        return { dismissed: [...new Set([...dismissed, ...keys])] };
      });
      paint();
    },
    async restoreResources({ id }) {
      await changeSaved(store, id, () => ({ dismissed: [] }));
      paint();
    },
  });

  async function findCommand(reference?: unknown): Promise<void> {
    const chosen =
      typeof reference === 'string' ? reference : (issues.openId ?? (await issues.pick('Find Resources'))?.id);
    if (!chosen) return;
    await issues.show(chosen);
    if (issues.openId) await find(issues.openId);
  }

  const subscriptions = vscode.Disposable.from(
    automatic,
    issues.onDidOpen(paint),
    // Another window may have found or dismissed some.
    issues.onDidSync(paint),
    issues.onDidLoad((detail) => {
      loaded = detail;
      paint();
    }),
    { dispose: () => researcher.stopAll() },
  );
  panel.update({ resources: undefined });

  return {
    commands: { findResources: findCommand },
    stop: () => researcher.stopAll(),
    dispose: () => void subscriptions.dispose(),
  };
}
