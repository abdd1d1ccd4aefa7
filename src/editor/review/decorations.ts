import * as vscode from 'vscode';
import { changedWords, type Span } from './layout';

const color = (id: string): vscode.ThemeColor => new vscode.ThemeColor(id);

/** A sign in the gutter, so that the two sides differ by more than colour. */
function sign(path: string): vscode.Uri {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><path d="${path}" stroke="gray" stroke-width="1.5"/></svg>`;
  return vscode.Uri.parse(`data:image/svg+xml;base64,${btoa(svg)}`);
}

function sideStyles(side: 'inserted' | 'removed', path: string): vscode.TextEditorDecorationType[] {
  return [
    {
      isWholeLine: true,
      backgroundColor: color(`diffEditor.${side}LineBackground`),
      border: '1px dashed transparent',
      borderColor: color(`diffEditor.${side}TextBorder`),
      overviewRulerColor: color(`editorOverviewRuler.${side === 'inserted' ? 'added' : 'deleted'}Foreground`),
      gutterIconPath: sign(path),
    },
    { backgroundColor: color(`diffEditor.${side}TextBackground`) },
  ].map((style) => vscode.window.createTextEditorDecorationType(style));
}

export function createDecorator(): { decorate(editor: vscode.TextEditor, spans: Span[]): void; dispose(): void } {
  const styles = [
    ...sideStyles('removed', 'M4 8h8'),
    ...sideStyles('inserted', 'M4 8h8M8 4v8'),
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      opacity: '0.55',
      textDecoration: 'line-through',
    }),
  ];

  return {
    decorate(editor, spans) {
      const { document } = editor;
      const lines = (start: number, end: number): vscode.Range[] =>
        end > start ? [new vscode.Range(start, 0, end - 1, Number.MAX_SAFE_INTEGER)] : [];
      const textOf = (start: number, end: number): string => document.getText(new vscode.Range(start, 0, end, 0));
      const words = (line: number, offsets: [number, number][]): vscode.Range[] => {
        const base = document.offsetAt(new vscode.Position(line, 0));
        return offsets.map(
          ([from, to]) => new vscode.Range(document.positionAt(base + from), document.positionAt(base + to)),
        );
      };

      const current = spans
        .filter(({ outOfDate }) => !outOfDate)
        .map((span) => ({
          ...span,
          ...changedWords(textOf(span.start, span.addedStart), textOf(span.addedStart, span.end)),
        }));
      const ranges = [
        current.flatMap(({ start, addedStart }) => lines(start, addedStart)),
        current.flatMap(({ start, removed }) => words(start, removed)),
        current.flatMap(({ addedStart, end }) => lines(addedStart, end)),
        current.flatMap(({ addedStart, added }) => words(addedStart, added)),
        spans.filter(({ outOfDate }) => outOfDate).flatMap(({ start, end }) => lines(start, end)),
      ];
      for (const [index, style] of styles.entries()) editor.setDecorations(style, ranges[index] ?? []);
      // With both sides in one text, the numbers would be those of neither file.
      editor.options = { lineNumbers: vscode.TextEditorLineNumbersStyle.Off };
    },
    dispose: () => void vscode.Disposable.from(...styles).dispose(),
  };
}
