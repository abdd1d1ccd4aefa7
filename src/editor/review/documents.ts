import * as vscode from 'vscode';
import { type Review, textWith } from '../../core/changes/review';
import { COMPARE_SCHEME, REVIEW_SCHEME } from '../names';
import { createDecorator } from './decorations';
import { type Layout, layOut, type Span } from './layout';
import { lensesFor } from './lenses';
import { serveReadOnly } from './read-only-files';
import { reviewTabs } from './tabs';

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
export interface ReviewDocuments {
  layouts(): Layout[];
  update(reviews: Review[]): void;
  closeSettled(): Promise<void>;
  /** What the document shows. Undefined for other documents, and while one is catching up with a change. */
  layoutOf(document: vscode.TextDocument): Layout | undefined;
  show(layout: Layout, span: Span | undefined): Promise<void>;
  compare(layout: Layout): Promise<void>;
  dispose(): void;
}

// The file's id is in hex because the editor decodes a query's percent signs once too often.
const idOf = (file: string): string => Buffer.from(file).toString('hex');

function uriFor(scheme: string, { name, change }: Review, fragment = ''): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/${name.replace(/^\/+/, '')}`, query: idOf(change.file), fragment });
}

export function createReviewDocuments(): ReviewDocuments {
  let layouts = new Map<string, Layout>();
  const lensesChanged = new vscode.EventEmitter<void>();
  const decorator = createDecorator();
  const reviewFiles = serveReadOnly(REVIEW_SCHEME, ({ query }) => layouts.get(query)?.text ?? '');
  const compareFiles = serveReadOnly(COMPARE_SCHEME, ({ query, fragment }) => {
    const review = layouts.get(query)?.review;
    return (fragment === 'proposed' && review ? textWith(review) : review?.now?.text) ?? '';
  });

  function layoutOf(document: vscode.TextDocument): Layout | undefined {
    const layout = document.uri.scheme === REVIEW_SCHEME ? layouts.get(document.uri.query) : undefined;
    return layout && layout.text === document.getText() ? layout : undefined;
  }

  function repaint(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const layout = layoutOf(editor.document);
      if (layout) decorator.decorate(editor, layout.spans);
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
    reviewFiles,
    compareFiles,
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
          return layout && lensesFor(layout);
        },
      },
    ),
  );

  return {
    layouts: () => [...layouts.values()],
    update(reviews) {
      layouts = new Map(reviews.map((review) => [idOf(review.change.file), layOut(review)]));
      const open = vscode.workspace.textDocuments.map(({ uri }) => uri).filter(({ query }) => layouts.has(query));
      reviewFiles.refresh(open.filter(({ scheme }) => scheme === REVIEW_SCHEME));
      compareFiles.refresh(open.filter(({ scheme }) => scheme === COMPARE_SCHEME));
      repaint();
    },
    async closeSettled() {
      const settled = reviewTabs().flatMap(({ tab, uri }) => (layouts.has(uri.query) ? [] : [tab]));
      if (settled.length > 0) await vscode.window.tabGroups.close(settled, true);
    },
    layoutOf,
    async show(layout, span) {
      let document = await vscode.workspace.openTextDocument(uriFor(REVIEW_SCHEME, layout.review));
      const twin = UNCHECKED_LANGUAGES[document.languageId];
      if (twin) document = await vscode.languages.setTextDocumentLanguage(document, `${REVIEW_SCHEME}-${twin}`);
      await untilReloaded(document);
      const editor = await vscode.window.showTextDocument(document, { preview: false });
      const { start = 0, end = 0 } = span ?? {};
      editor.selection = new vscode.Selection(start, 0, start, 0);
      // The lenses stand above the hunk, and a hunk taller than the view must show its start.
      const inView = new vscode.Range(Math.max(0, start - 2), 0, Math.min(end, start + 12), 0);
      editor.revealRange(inView, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    },
    async compare({ review }) {
      const sides = [uriFor(COMPARE_SCHEME, review, 'now'), uriFor(COMPARE_SCHEME, review, 'proposed')];
      await vscode.commands.executeCommand('vscode.diff', ...sides, `${review.name} (now ↔ proposed)`);
    },
    dispose: () => void subscriptions.dispose(),
  };
}
