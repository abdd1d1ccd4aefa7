import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { isAscii } from 'node:buffer';
import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { matchAnywhere } from '../../base/globs';
import { MAX_FILE_BYTES } from '../../base/limits';
import { createRedactor } from '../../base/redaction/redaction';
import { withLf } from '../changes/lines';
import type { Match, Skipped } from '../workspace';
import type { Finding, SearchJob, Stretch } from './search';

const EXCERPT_LENGTH = 240;
const SMALL_FILE_BYTES = 65_536;
// A pipe would block, and a link could lead to a device.
const READING = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW;

const job = workerData as SearchJob;
const redact = createRedactor(job.secrets);
// Making a buffer for each small file costs more than reading it.
const buffer = Buffer.allocUnsafe(MAX_FILE_BYTES);
const tell = (finding: Finding | null): void => parentPort?.postMessage(finding);

parentPort?.once('message', ({ files, names, texts }: Stretch) => {
  const fitsGlob = job.glob ? matchAnywhere([job.glob]) : () => true;
  const fitting = files.filter((_, index) => fitsGlob(names[index] ?? ''));
  if (job.pattern) searchAll(fitting, texts, job.pattern);
  else tell(fitting.map((file) => ({ file, line: 0, text: '' })));
  tell(null);
});

function searchAll(files: string[], texts: Map<string, string>, pattern: RegExp): void {
  // A pattern that looks past a line's end can fail on the whole text and still match one line alone.
  const canPrefilter = !/\(\?<?!/.test(pattern.source);
  for (const file of files) {
    const read = texts.get(file) ?? readText(file);
    const text = typeof read === 'string' ? withLf(read) : read;
    if (text === '' || (typeof text === 'string' && canPrefilter && !pattern.test(text))) continue;
    // What a link leads to is either searched under its own name or not ours to search.
    if (!texts.has(file) && !isRealPath(file)) continue;
    if (typeof text !== 'string') {
      tell(text);
      continue;
    }
    // Matching the redacted text keeps a pattern from spelling a secret out.
    const matches = matchLines(file, redact(text), pattern);
    if (matches.length > 0) tell(text.includes('\0') ? { file, why: 'binary' } : matches);
  }
}

function isRealPath(file: string): boolean {
  try {
    return realpathSync.native(file) === file;
  } catch {
    return false;
  }
}

function readText(file: string): string | Skipped {
  try {
    const descriptor = openSync(file, READING);
    try {
      const bytes = bytesOf(descriptor);
      if (!bytes) return { file, why: 'large' };
      return isAscii(bytes) ? bytes.toString('latin1') : legacyHookDecode(bytes);
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EACCES' ? { file, why: 'unreadable' } : '';
  }
}

/** Undefined if the file is too large. Asking for the size costs as much as reading a small file. */
function bytesOf(descriptor: number): Buffer | undefined {
  let length = readSync(descriptor, buffer, 0, SMALL_FILE_BYTES, 0);
  // A read that stops short in the middle of a block has met the end.
  if (length % 512 !== 0) return buffer.subarray(0, length);
  if (fstatSync(descriptor).size > MAX_FILE_BYTES) return undefined;
  for (let count = length; count > 0; length += count) {
    count = readSync(descriptor, buffer, length, buffer.length - length, length);
  }
  return buffer.subarray(0, length);
}

function matchLines(file: string, text: string, pattern: RegExp): Match[] {
  const { context = 0, limit } = job;
  const lines = text.replace(/\n$/, '').split('\n');
  const near = (from: number, to: number): string[] => lines.slice(Math.max(0, from), to).map((it) => excerpt(it, 0));
  const matches: Match[] = [];
  for (const [index, line] of lines.entries()) {
    const at = line.search(pattern);
    if (at < 0) continue;
    const [before, after] = [near(index - context, index), near(index + 1, index + 1 + context)];
    if (matches.push({ file, line: index + 1, text: excerpt(line, at), before, after }) > limit) break;
  }
  return matches;
}

function excerpt(line: string, at: number): string {
  if (line.length <= EXCERPT_LENGTH) return line;
  const start = Math.max(0, at - EXCERPT_LENGTH / 4);
  const end = start + EXCERPT_LENGTH;
  return `${start > 0 ? '…' : ''}${line.slice(start, end).toWellFormed()}${end < line.length ? '…' : ''}`;
}
