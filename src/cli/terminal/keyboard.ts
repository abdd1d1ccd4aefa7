import { createInterface, emitKeypressEvents, type Key } from 'node:readline';
import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { untilAborted } from '../../base/waiting';
import type { Screen } from './screen';
import { plain } from './text';

/** The person at the terminal. Reading rejects when the signal aborts. */
export interface Keyboard {
  /** May have been typed ahead, and may have several lines. Undefined when the user leaves with Ctrl+D or Ctrl+C. */
  message(prompt: string, signal: AbortSignal): Promise<string | undefined>;
  /** A reply to what has just been shown, so nothing that was typed before counts. Ctrl+C and Ctrl+D interrupt. */
  answer(prompt: string, signal: AbortSignal, initial?: string): Promise<string>;
  /** The same, without showing what is typed. */
  secret(prompt: string, signal: AbortSignal): Promise<string>;
  /** What Ctrl+C does while no message is being typed. */
  onInterrupt: () => void;
  /** Gives the terminal to another program for a while. */
  lend<T>(task: () => Promise<T>): Promise<T>;
  close(): void;
}

type Press = [text: string | undefined, key: Key];

const PASTE_MARKS = { on: '\x1b[?2004h', off: '\x1b[?2004l' };

const isControl = ({ ctrl, name }: Key, letter: string): boolean => ctrl === true && name === letter;

export function openKeyboard(screen: Screen, onInterrupt: () => void): Keyboard {
  const { stdin, stderr } = process;
  const typedAhead: Press[] = [];
  let history: string[] = [];
  let reader: ((...press: Press) => void) | undefined;
  let redraw: (() => void) | undefined;
  let isListening = false;

  function takeOver(on: boolean): void {
    stdin.setRawMode(on);
    if (process.env.TERM !== 'dumb') stderr.write(on ? PASTE_MARKS.on : PASTE_MARKS.off);
  }

  function onKey(text: string | undefined, key: Key): void {
    if (isControl(key, 'z') && process.platform !== 'win32') {
      takeOver(false);
      process.once('SIGCONT', () => {
        takeOver(true);
        if (reader) redraw?.();
      });
      // To the whole job, as the terminal itself would.
      process.kill(0, 'SIGTSTP');
    } else if (reader) {
      reader(text, key);
    } else if (isControl(key, 'c')) {
      typedAhead.length = 0;
      keyboard.onInterrupt();
    } else {
      typedAhead.push([text, key]);
    }
  }

  /** Until the first question the terminal is left alone, as a pager in the same pipeline needs. */
  async function listen(): Promise<void> {
    if (!isListening) {
      emitKeypressEvents(stdin);
      stdin.on('keypress', onKey).on('error', () => undefined);
      takeOver(true);
      isListening = true;
    }
    // Input is polled between these two, so whatever the terminal still holds counts as typed ahead.
    await nextTurn();
    await nextTurn();
  }

  // readline edits the line, but gets its keys from here, so that none is lost or echoed between two questions.
  async function read(
    prompt: string,
    signal: AbortSignal,
    isMessage: boolean,
    initial = '',
    output: NodeJS.WritableStream = stderr,
  ): Promise<string | undefined> {
    await listen();
    signal.throwIfAborted();
    const input = new PassThrough();
    const editor = createInterface({
      input,
      output,
      terminal: true,
      prompt,
      history: isMessage ? history : [],
    });
    if (isMessage) editor.on('history', (lines) => (history = lines));
    const lines: string[] = [];
    let pasted: string | undefined;

    const typed = new Promise<string | undefined>((resolve) => {
      function finish(text: string | undefined): void {
        reader = undefined;
        resolve(text);
      }
      editor.on('line', (line) => {
        const continues = isMessage && line.endsWith('\\');
        lines.push(continues && pasted === undefined ? line.slice(0, -1) : line);
        if (pasted === undefined && !continues) return finish(lines.join('\n'));
        editor.setPrompt('  ');
        editor.prompt();
      });
      reader = (text, key) => {
        const hasText = lines.length > 0 || editor.line !== '';
        if (key.name === 'paste-start') pasted = '';
        else if (key.name === 'paste-end') {
          editor.write(plain((pasted ?? '').replace(/\r\n?/g, '\n')));
          pasted = undefined;
        } else if (pasted !== undefined) pasted += key.sequence ?? '';
        else if (isControl(key, 'c') || (isControl(key, 'd') && editor.line === '')) {
          stderr.write('\n');
          finish(isMessage && hasText ? '' : undefined);
        } else editor.write(text, key);
      };
    });

    redraw = () => editor.prompt(true);
    editor.prompt();
    if (output !== stderr) stderr.write(prompt);
    editor.write(initial);
    for (let press; isMessage && reader && (press = typedAhead.shift());) reader(...press);
    try {
      return await untilAborted(typed, signal);
    } finally {
      if (reader || output !== stderr) stderr.write('\n');
      reader = undefined;
      editor.close();
    }
  }

  const keyboard: Keyboard = {
    onInterrupt,
    message: (prompt, signal) => screen.hold(() => read(prompt, signal, true)),
    async answer(prompt, signal, initial) {
      for (;;) {
        const answer = await screen.hold(() => read(prompt, signal, false, initial));
        if (answer !== undefined) return answer.trim();
        keyboard.onInterrupt();
      }
    },
    async secret(prompt, signal) {
      const typed = await screen.hold(() => read(prompt, signal, false, '', new PassThrough().resume()));
      if (typed === undefined) keyboard.onInterrupt();
      return typed?.trim() ?? '';
    },
    async lend(task) {
      await listen();
      takeOver(false);
      stdin.pause();
      return screen.hold(task).finally(() => {
        takeOver(true);
        stdin.resume();
      });
    },
    close() {
      if (isListening) takeOver(false);
    },
  };
  return keyboard;
}
