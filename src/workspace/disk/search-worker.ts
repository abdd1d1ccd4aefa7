import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { matchAnywhere } from '../../base/globs';
import { MAX_FILE_BYTES } from '../../base/limits';
import { createRedactor } from '../../base/redaction/redaction';
import { withLf } from '../changes/lines';
import type { Match } from '../workspace';
import type { SearchJob } from './search';

const EXCERPT_LENGTH = 240;
const SMALL_FILE_BYTES = 65_536;

const job = workerData as SearchJob;
const redact = createRedactor(job.secrets);
const fitsGlob = job.glob ? matchAnywhere([job.glob]) : () => true;
const files = job.files.filter((_, index) => fitsGlob(job.names[index] ?? ''));
// Making a buffer for each small file costs more than reading it.
const buffer = Buffer.allocUnsafe(MAX_FILE_BYTES);

if (job.pattern) searchAll(job.pattern);
else parentPort?.postMessage(files.map((file) => ({ file, line: 0, text: '' })));

function searchAll(pattern: RegExp): void {
  // A pattern that looks past a line's end can fail on the whole text and still match one line alone.
  const canPrefilter = !/\(\?<?!/.test(pattern.source);
  // One match past the limit tells the caller that there are more.
  let room = job.limit + 1;
  for (const file of files) {
    const text = withLf(job.texts.get(file) ?? readText(file));
    if (text === '' || (canPrefilter && !pattern.test(text)) || text.includes('\0')) continue;
    // What a link leads to is either searched under its own name or not ours to search.
    if (!job.texts.has(file) && realpathSync.native(file) !== file) continue;
    // Matching the redacted text keeps a pattern from spelling a secret out.
    const matches = matchLines(file, redact(text), pattern, room);
    parentPort?.postMessage(matches);
    room -= matches.length;
    if (room === 0) return;
  }
}

function readText(file: string): string {
  try {
    // A pipe would block, and a link could lead to a device.
    const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    try {
      return legacyHookDecode(buffer.subarray(0, fillBuffer(descriptor)));
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return '';
  }
}

/** Gives the file's length, or 0 if it is too large. Asking for the size costs as much as reading a small file. */
function fillBuffer(descriptor: number): number {
  let length = readSync(descriptor, buffer, 0, SMALL_FILE_BYTES, 0);
  if (length === SMALL_FILE_BYTES && fstatSync(descriptor).size > MAX_FILE_BYTES) return 0;
  for (let count = length; count > 0; length += count) {
    count = readSync(descriptor, buffer, length, buffer.length - length, length);
  }
  return length;
}

function matchLines(file: string, text: string, pattern: RegExp, limit: number): Match[] {
  const matches: Match[] = [];
  for (const [index, line] of text.replace(/\n$/, '').split('\n').entries()) {
    const at = line.search(pattern);
    if (at >= 0 && matches.push({ file, line: index + 1, text: excerpt(line, at) }) === limit) break;
  }
  return matches;
}

function excerpt(line: string, at: number): string {
  if (line.length <= EXCERPT_LENGTH) return line;
  const start = Math.max(0, at - EXCERPT_LENGTH / 4);
  const end = start + EXCERPT_LENGTH;
  return `${start > 0 ? '…' : ''}${line.slice(start, end).toWellFormed()}${end < line.length ? '…' : ''}`;
}
