import { fstatSync, writeFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { styleText } from 'node:util';
import { plain, plainLine, spelledOut } from './text';

export type Style = Parameters<typeof styleText>[0];
export type Paint = (style: Style, text: string) => string;

/**
 * Results go to stdout and everything else to stderr. `result`, `stream` and `say` print what they are given, so
 * outside text must have been through text.ts. The others see to that themselves.
 */
export interface Screen {
  /** These colour text for stdout and stderr, where that is wanted. */
  out: Paint;
  err: Paint;
  result(lines: string): void;
  json(value: unknown): void;
  /** Part of a result, which need not end a line. */
  stream(text: string): void;
  say(lines: string): void;
  note(text: string): void;
  warn(text: string): void;
  problem(text: string): void;
  /** A spinner with some last lines of output under it, on a terminal only. No text takes it away. */
  status(text?: string, output?: string): void;
  /** The spinner on a terminal, and a line in a log. */
  progress(text: string): void;
  /** Keeps the spinner away while the user is being asked. */
  hold<T>(task: () => Promise<T>): Promise<T>;
  /** Waits for everything to be written, and says whether the result was. */
  close(): Promise<boolean>;
}

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 80;
const OUTPUT_ROWS = 5;
// With wrapping off, each line takes exactly one row, however wide its characters are.
const unwrapped = (text: string): string => `\x1b[?7l${text}\x1b[?7h`;

function paintFor(stream: NodeJS.WriteStream): Paint {
  const isColoured = stream.isTTY && stream.hasColors();
  return (style, text) => (isColoured && text ? styleText(style, text, { validateStream: false }) : text);
}

/** Where the output goes to a file, Node's own stream takes a write that a full disk cut short for a whole one. */
function checkedStdout(): Writable {
  const { stdout } = process;
  if (!fstatSync(stdout.fd).isFile()) return stdout;
  return new Writable({
    write(chunk: Buffer, _, done) {
      try {
        writeFileSync(stdout.fd, chunk);
        done();
      } catch (error) {
        done(error as Error);
      }
    },
  });
}

export function createScreen(): Screen {
  const [stdout, stderr] = [checkedStdout(), process.stderr];
  const [out, err] = [paintFor(process.stdout), paintFor(stderr)];
  const canRedraw = stderr.isTTY && process.env.TERM !== 'dumb';
  let status: { text: string; output: string } | undefined;
  let timer: NodeJS.Timeout | undefined;
  let logged: string | undefined;
  let lostResult: Error | undefined;
  let rows = 0;
  let isLocked = false;
  let isMidLine = false;

  // A reader that has had enough, such as `head`, is no fault. A full disk is.
  stdout.on('error', (error: NodeJS.ErrnoException) => (lostResult ??= error.code === 'EPIPE' ? undefined : error));
  stderr.on('error', () => undefined);

  function erase(): void {
    if (rows > 0) stderr.write(`\r${rows > 1 ? `\x1b[${rows - 1}A` : ''}\x1b[J`);
    rows = 0;
  }

  function draw(): void {
    if (!status || isLocked || isMidLine) return;
    const frame = FRAMES.charAt(Math.floor(Date.now() / FRAME_MS) % FRAMES.length);
    const output = plain(status.output).trimEnd().split('\n').filter(Boolean).slice(-OUTPUT_ROWS);
    const lines = [plainLine(status.text), ...output].map((line) =>
      err('dim', line.slice(0, (stderr.columns || 80) - 3)),
    );
    erase();
    stderr.write(unwrapped(`${err('cyan', frame)} ${lines.join('\n  ')}`));
    rows = lines.length;
  }

  function print(stream: Writable, lines: string): void {
    erase();
    if (isMidLine) stdout.write('\n');
    isMidLine = false;
    stream.write(`${lines}\n`);
  }

  const screen: Screen = {
    out,
    err,
    result: (lines) => print(stdout, lines),
    json: (value) => print(stdout, spelledOut(JSON.stringify(value, undefined, 2))),
    stream(text) {
      if (!text) return;
      erase();
      stdout.write(text);
      isMidLine = !text.endsWith('\n');
    },
    say: (lines) => print(stderr, lines),
    note: (text) => print(stderr, err('dim', plain(text))),
    warn: (text) => print(stderr, err('yellow', plain(text))),
    problem: (text) => print(stderr, err('red', plain(text))),
    status(text, output = '') {
      status = canRedraw && text !== undefined ? { text, output } : undefined;
      if (status) return void (timer ??= setInterval(draw, FRAME_MS).unref());
      clearInterval(timer);
      timer = undefined;
      erase();
    },
    progress(text) {
      if (canRedraw) screen.status(text);
      else if (text !== logged) screen.note(plainLine((logged = text)));
    },
    hold(task) {
      erase();
      isLocked = true;
      return task().finally(() => (isLocked = false));
    },
    async close() {
      screen.status();
      if (isMidLine) stdout.write('\n');
      await flushed(stdout);
      if (lostResult) screen.problem(`The result could not be written: ${lostResult.message}`);
      await flushed(stderr);
      return !lostResult;
    },
  };
  return screen;
}

/** A stream reports an error a tick after it has called back. */
function flushed(stream: Writable): Promise<void> {
  return new Promise((resolve) => stream.write('', () => setImmediate(resolve)));
}
