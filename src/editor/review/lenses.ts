import * as vscode from 'vscode';
import { plural } from '../../base/text';
import { countLines } from '../../workspace/changes/hunks';
import { currentHunks, deletesMost, MOVE } from '../../workspace/changes/review';
import type { Layout, Span } from './layout';

export function lensesFor(chatId: string, layout: Layout): vscode.CodeLens[] {
  return layout.spans.flatMap((span, index) => {
    const range = new vscode.Range(span.start, 0, span.start, 0);
    const target = { chatId, file: layout.review.change.file, part: span.part };
    const action = (title: string, command: string): vscode.CodeLens =>
      new vscode.CodeLens(range, { title, command: `throughline.${command}`, arguments: [target] });
    const caption = new vscode.CodeLens(range, { title: captionOf(layout, span, index), command: '' });

    if (span.outOfDate) return [action('Reject', 'rejectChange'), caption];
    return [
      action('Accept', 'acceptChange'),
      action('Reject', 'rejectChange'),
      action('Reject with a note', 'rejectChangeWithNote'),
      caption,
    ];
  });
}

function captionOf({ review, spans }: Layout, span: Span, index: number): string {
  if (span.outOfDate) return '$(warning) Out of date: the file has changed here, so this is not applied';
  if (span.part === MOVE) return 'Moves the file';
  if (review.change.kind !== 'edit')
    return review.change.kind === 'create' ? 'New file' : '$(warning) Deletes the file';

  const position = `${index + 1} of ${spans.length}, at line ${span.fileLine + 1}`;
  if (span.addedStart === span.start || !deletesMost(review)) return position;
  const { removed } = countLines(currentHunks(review));
  return `${position}  $(warning) These changes remove ${removed} of ${plural(review.lines.length, 'line')}`;
}
