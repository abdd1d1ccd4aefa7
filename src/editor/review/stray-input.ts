import * as vscode from 'vscode';

const DOUBLE_CLICK_MS = 400;

/** A review moves on by itself, so one click or key too many would land on something that the user has not seen. */
interface StrayInput {
  /** `argument` is that of a command. A lens or a button gives one, and a key gives none. */
  isSecondClick(argument: unknown): boolean;
  /** Keeps the review's keys from editing the file that has the focus next, until the user moves the cursor or types. */
  holdKeys(): Promise<void>;
  readonly holdsKeys: boolean;
  dispose(): void;
}

export function watchStrayInput(): StrayInput {
  let clickedAt = -Infinity;
  let holdsKeys = false;

  async function setHolding(on: boolean): Promise<void> {
    if (holdsKeys === on) return;
    holdsKeys = on;
    await vscode.commands.executeCommand('setContext', 'throughline.reviewEnded', on);
  }

  const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
  const watch = vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
    if (kind === Keyboard || kind === Mouse) void setHolding(false);
  });

  return {
    isSecondClick(argument) {
      if (argument === undefined) return false;
      const previous = clickedAt;
      clickedAt = performance.now();
      return clickedAt - previous < DOUBLE_CLICK_MS;
    },
    holdKeys: () => setHolding(true),
    get holdsKeys() {
      return holdsKeys;
    },
    dispose: () => void watch.dispose(),
  };
}
