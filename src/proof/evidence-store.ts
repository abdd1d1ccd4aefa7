import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { Proved } from '../agent/journal/entries';
import { sha256 } from '../base/digest';
import { unlessMissing } from '../base/storage/files';
import { createStore } from '../base/storage/store';
import { writePrivateFile } from '../base/storage/whole-files';
import { daysAgo, removeUnused } from './old-files';
import { type CheckRecord, checkRecordSchema, checkTitle } from './records';

const KEPT_DAYS = 30;

const passSchema = z.object({ version: z.literal(1), check: checkRecordSchema });

/** What checks leave behind in one project folder. */
export interface EvidenceStore {
  /** Takes a base64 JPEG, and gives its key. */
  saveScreenshot(jpeg: string): Promise<string>;
  screenshot(key: string): Promise<string | undefined>;
  /** Takes all that a command printed, already redacted, and gives its key. */
  saveLog(text: string): Promise<string>;
  logFile(key: string): string;
  /** `subject` says what was checked, and on which files. */
  savePass(subject: string, check: CheckRecord): Promise<void>;
  pass(subject: string): Promise<CheckRecord | undefined>;
  removeOldEvidence(): Promise<void>;
}

export function createEvidenceStore(folder: string): EvidenceStore {
  const fileOf = (kind: string, key: string, extension: string): string =>
    join(folder, kind, `${z.hash('sha256').parse(key)}.${extension}`);
  const passes = createStore(join(folder, 'passes'));
  return {
    async saveScreenshot(jpeg) {
      const key = sha256(jpeg);
      await writePrivateFile(fileOf('screenshots', key, 'jpg'), Buffer.from(jpeg, 'base64'));
      return key;
    },
    screenshot: (key) => unlessMissing(readFile(fileOf('screenshots', key, 'jpg'), 'base64')),
    async saveLog(text) {
      const key = sha256(text);
      await writePrivateFile(fileOf('logs', key, 'log'), text);
      return key;
    },
    logFile: (key) => fileOf('logs', key, 'log'),
    savePass: (subject, check) => passes.write(sha256(subject), { version: 1, check }),
    pass: async (subject) => (await passes.read(sha256(subject), passSchema))?.check,
    async removeOldEvidence() {
      for (const kind of ['logs', 'passes']) await removeUnused(join(folder, kind), daysAgo(KEPT_DAYS));
    },
  };
}

/** A check as a person is shown it. */
export function shownCheck(check: CheckRecord, store: Pick<EvidenceStore, 'logFile'>): Proved['checks'][number] {
  const { outcome, message, output, log } = check;
  return { title: checkTitle(check), outcome, message, output, logFile: log && store.logFile(log) };
}
