import * as vscode from 'vscode';
import { remembered } from '../../base/remembered';
import { type Review, textWith } from '../../workspace/changes/review';
import { COMPARE_SCHEME, REVIEW_SCHEME } from '../names';
import type { ReadOnlyFiles } from '../read-only-files';
import { createDecorator } from './decorations';
import { type Layout, layOut, type Span } from './layout';
import { lensesFor } from './lenses';

const RELOAD_TIMEOUT_MS = 2_000;

// The built-in checkers take any scheme, and would flag the interleaved text. These twins only colour it.
const UNCHECKED_LANGUAGES: Partial<Record<string, string>> = {
  json: 'json',
  jsonc: 'json',
  css: 'css',
  scss: 'css',
  less: 'css',
  html: 'html',
  typescript: 'ts',
  typescriptreact: 'tsx',
  javascript: 'tsx',
  javascriptreact: 'tsx',
};

/** The review documents: one for each staged file, kept in step with it and closed when it is settled. */
interface ReviewDocuments {
  layouts(): Layout[];
  /** A document belongs to one chat, so another's changes to the same file never appear in it. */
  update(chatId: string, reviews: Review[]): void;
  closeSettled(): Promise<void>;
  textOf(uri: vscode.Uri): string;
  /** What the document shows. Undefined for other documents, and while one is catching up with a change. */
  layoutOf(document: vscode.TextDocument): Layout | undefined;
  show(layout: Layout, span: Span | undefined): Promise<void>;
  compare(layout: Layout): Promise<void>;
  dispose(): void;
}

// A file that has not changed keeps its review, so one decision lays out one file.
const layOutOnce = remembered(layOut);

// The file's id is in hex because the editor decodes a query's percent signs once too often.
const idOf = (chatId: string, file: string): string => `${chatId}-${Buffer.from(file).toString('hex')}`;

function uriFor(scheme: string, chatId: string, { name, change }: Review, fragment = ''): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/${name.replace(/^\/+/, '')}`, query: idOf(chatId, change.file), fragment });
}

async function unchecked(document: vscode.TextDocument): Promise<vscode.TextDocument> {
  const twin = UNCHECKED_LANGUAGES[document.languageId];
  return twin ? vscode.languages.setTextDocumentLanguage(document, `${REVIEW_SCHEME}-${twin}`) : document;
}

export function createReviewDocuments(files: ReadOnlyFiles): ReviewDocuments {
  let layouts = new Map<string, Layout>();
  let chatId = '';
  const lensesChanged = new vscode.EventEmitter<void>();
  const decorator = createDecorator();
  const isOurs = ({ scheme }: vscode.Uri): boolean => scheme === REVIEW_SCHEME || scheme === COMPARE_SCHEME;

  function layoutOf(document: vscode.TextDocument): Layout | undefined {
    const layout = document.uri.scheme === REVIEW_SCHEME ? layouts.get(document.uri.query) : undefined;
    return layout && layout.text === document.getText() ? layout : undefined;
  }

  function repaint(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const layout = layoutOf(editor.document);
      if (!layout) continue;
      decorator.decorate(editor, layout.spans);
      // A reloaded window opens the document by itself.
      void unchecked(editor.document);
    }
    lensesChanged.fire();
  }

  async function untilReloaded(document: vscode.TextDocument): Promise<void> {
    if (layoutOf(document)) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(finish, RELOAD_TIMEOUT_MS);
      const subscription = vscode.workspace.onDidChangeTextDocument(() => layoutOf(document) && finish());
      function finish(): void {
        clearTimeout(timer);
        subscription.dispose();
        resolve();
      }
    });
  }

  const subscriptions = vscode.Disposable.from(
    decorator,
    lensesChanged,
    vscode.window.onDidChangeVisibleTextEditors(repaint),
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === REVIEW_SCHEME && repaint()),
    vscode.languages.registerCodeLensProvider(
      { scheme: REVIEW_SCHEME },
      {
        onDidChangeCodeLenses: lensesChanged.event,
        provideCodeLenses(document) {
          const layout = layoutOf(document);
          return layout && lensesFor(chatId, layout);
        },
      },
    ),
  );

  return {
    layouts: () => [...layouts.values()],
    update(id, reviews) {
      chatId = id;
      layouts = new Map(reviews.map((review) => [idOf(id, review.change.file), layOutOnce(review)]));
      const open = vscode.workspace.textDocuments.map(({ uri }) => uri);
      files.refresh(open.filter((uri) => isOurs(uri) && layouts.has(uri.query)));
      repaint();
    },
    async closeSettled() {
      const settled = vscode.window.tabGroups.all
        .flatMap(({ tabs }) => tabs)
        .filter(({ input }) => {
          const uri =
            input instanceof vscode.TabInputText
              ? input.uri
              : input instanceof vscode.TabInputTextDiff && input.modified;
          return uri && isOurs(uri) && !layouts.has(uri.query);
        });
      if (settled.length > 0) await vscode.window.tabGroups.close(settled, true);
    },
    layoutOf,
    textOf({ scheme, query, fragment }) {
      const layout = layouts.get(query);
      if (!layout || scheme === REVIEW_SCHEME) return layout?.text ?? '';
      return (fragment === 'proposed' ? textWith(layout.review) : layout.review.lines.join('')) ?? '';
    },
    async show(layout, span) {
      const document = await unchecked(
        await vscode.workspace.openTextDocument(uriFor(REVIEW_SCHEME, chatId, layout.review)),
      );
      await untilReloaded(document);
      const editor = await vscode.window.showTextDocument(document, { preview: false });
      const { start = 0, end = 0 } = span ?? {};
      editor.selection = new vscode.Selection(start, 0, start, 0);
      // The lenses stand above the hunk, and a hunk taller than the view must show its start.
      const inView = new vscode.Range(Math.max(0, start - 2), 0, Math.min(end, start + 12), 0);
      editor.revealRange(inView, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    },
    async compare({ review }) {
      const sides = [uriFor(COMPARE_SCHEME, chatId, review, 'now'), uriFor(COMPARE_SCHEME, chatId, review, 'proposed')];
      await vscode.commands.executeCommand('vscode.diff', ...sides, `${review.name} (now ↔ proposed)`);
    },
    dispose: () => void subscriptions.dispose(),
  };
}
