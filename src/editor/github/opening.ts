import * as vscode from 'vscode';
import * as z from 'zod';
import { Failure } from '../../base/failure';
import type { Opened } from '../../github/pull-requests';
import { openingChoicesSchema, openingIntentSchema } from '../../protocol/github';
import { type Tab, tabSchema } from '../../protocol/panel';
import type { Log } from '../log';
import type { Panel } from '../panel';
import type { About } from './checkouts';
import { type Choices, OpeningPage } from './opening-page';
import type { Source } from './sources';

const REMEMBERED = 'openingPullRequest';

const rememberedSchema = z.object({
  about: z.object({ issueId: z.string().optional(), chatId: z.string().optional() }),
  tab: tabSchema,
  choices: openingChoicesSchema,
});

interface Needs {
  panel: Panel;
  memory: vscode.Memento;
  log: Log;
  sourceFor: (about: About) => Source;
  /** Resolves once the panel has the pull request. */
  onOpened: (opened: Opened) => Promise<void>;
}

/** The window's one page for opening a pull request. One that is about the checkout comes back after a reload. */
interface Opening {
  showAbout(about: About, tab: Tab): Promise<void>;
  show(source: Source, tab: Tab): Promise<void>;
  reload(): Promise<void>;
  /** The user has gone somewhere else on this tab. */
  leave(tab: Tab): void;
}

export function startOpening({ panel, memory, log, sourceFor, onOpened }: Needs): Opening {
  let shown: { page: OpeningPage; about?: About } | undefined;

  function paint(): void {
    const { page, about } = shown ?? {};
    panel.update({ opening: page?.view });
    void memory.update(
      REMEMBERED,
      page && about && !page.view.pushed ? { about, tab: page.view.tab, choices: page.choices } : undefined,
    );
  }

  /** Work that is being sent stays in view, since its failure would have nowhere to go. */
  function close(): void {
    if (!shown?.page.view.busy) shown = undefined;
    paint();
  }

  async function onSent(key: string, opened: Opened): Promise<void> {
    if (opened.outcome === 'ended') {
      const { number, state } = opened.pullRequest;
      await onOpened(opened);
      throw new Failure(
        'refused',
        `Pull request #${number} was ${state} with these commits. Only new ones open another.`,
      );
    }
    panel.emit({ type: 'pullRequestSent', key });
    await onOpened(opened);
    if (opened.outcome !== 'pushed') shown = undefined;
  }

  async function show(source: Source, tab: Tab, about?: About, choices: Choices = {}): Promise<void> {
    if (shown?.page.view.busy) return;
    const page = new OpeningPage(source, tab, choices, {
      log,
      onChange: paint,
      onSent: (it) => onSent(source.key, it),
    });
    shown = { page, about };
    paint();
    await page.reload();
  }

  const showAbout: Opening['showAbout'] = (about, tab) => show(sourceFor(about), tab, about);

  panel.handle(openingIntentSchema, {
    openPullRequest: ({ issueId, forChat }) => showAbout({ issueId, chatId: forChat }, forChat ? 'chat' : 'issues'),
    chooseForOpening: ({ choices }) => shown?.page.choose(choices),
    showOpeningFile: ({ path }) => shown?.page.source.showFile?.(path),
    submitOpening: ({ typed }) => shown?.page.submit(typed),
    mendOpening: ({ remedy }) => shown?.page.mend(remedy),
    closeOpening: close,
  });
  const { data: left } = rememberedSchema.safeParse(memory.get(REMEMBERED));
  if (left) void show(sourceFor(left.about), left.tab, left.about, left.choices);
  else paint();

  return {
    showAbout,
    show: (source, tab) => show(source, tab),
    reload: async () => shown?.page.reload(),
    leave: (tab) => (shown?.page.view.tab === tab ? close() : undefined),
  };
}
