import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { App } from '../app/app';
import { shellIn } from '../app/tools';
import { Failure } from '../base/failure';
import { PLAIN_MODE, textIn } from '../base/file-state';
import { repositoryOf } from '../base/git-directory';
import { isWithin } from '../base/paths';
import { noteTemporary } from '../base/storage/leftovers';
import { shellWord, shorten } from '../base/text';
import type { Openings, Session } from '../shell/types';
import { type Check, failed, type Finding, passed, skipped } from './check';

const CLOSED: Openings = { envFiles: false, ports: [], paths: [] };
const REPORT_IT = 'Please report this.';
/** Where nothing can be mounted, the draft is a copy of the repository. */
const DRAFT_SECONDS = 180;

/** Calls `use` with a session in `folder`, or else in an empty one, and with a folder that lies outside either. */
async function inSession(
  app: App,
  folder: string | undefined,
  signal: AbortSignal,
  use: (session: Session, root: string, outside: string) => Promise<Finding>,
): Promise<Finding> {
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'throughline-check-')));
  const withdrawNote = noteTemporary('folder', scratch);
  try {
    const root = folder ?? mkdtempSync(join(scratch, 'project-'));
    const shell = shellIn(app, { roots: () => [root] });
    const problem = await shell.sandboxProblem();
    if (problem) return failed(`There is none, so each command asks first, and runs and proofs refuse. ${problem}`);
    signal.throwIfAborted();
    const close = (): void => void shell.close().catch(() => undefined);
    signal.addEventListener('abort', close);
    return await use(shell.open(), root, scratch).finally(() => {
      signal.removeEventListener('abort', close);
      return shell.close();
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
    withdrawNote();
  }
}

async function outputOf(session: Session, folder: string, command: string): Promise<string> {
  let output = '';
  const { code } = await session.start({
    ...{ command, folder, target: 'draft', openings: CLOSED, changesGit: false, serves: false },
    onEvent: (event) => void (output += event.type === 'output' ? event.text : ''),
  }).exited;
  if (code === 0) return output;
  throw new Failure('unexpected', `A command ended with code ${code}: ${shorten(output.trim(), 400)} ${REPORT_IT}`);
}

export const sandboxCheck = (app: App): Check => ({
  id: 'sandbox',
  title: 'Sandbox',
  run: ({ signal }) =>
    inSession(app, undefined, signal, async (session, root, outside) => {
      const file = join(outside, 'outside.txt');
      await session.lay(new Map(), CLOSED);
      const output = await outputOf(session, root, `touch ${shellWord(file)} 2>/dev/null; echo ran`);
      if (existsSync(file)) return failed(`A command could write outside its project. ${REPORT_IT}`);
      if (!output.includes('ran')) return failed(`A command’s output was lost. ${REPORT_IT}`);
      return passed('A command runs in it, and cannot write outside its project.');
    }),
});

/** Stages a new file in the user's own repository, since a draft depends on its file system and its size. */
export const draftCheck = (app: App, folder: string | undefined): Check => ({
  id: 'draft',
  title: 'Draft',
  seconds: DRAFT_SECONDS,
  async run({ signal, findingOf }) {
    if ((await findingOf('sandbox')).status !== 'passed') return skipped('See Sandbox.');
    const top = folder && repositoryOf(folder)?.top;
    const isProject = top && !isWithin(top, realpathSync.native(homedir()));
    return inSession(app, isProject ? folder : undefined, signal, async (session, root) => {
      const name = `throughline-check-${crypto.randomUUID()}`;
      const file = join(root, name);
      await session.lay(new Map([[file, { bytes: Buffer.from('staged\n'), mode: PLAIN_MODE, isLink: false }]]), CLOSED);
      const output = await outputOf(session, root, `cat ${name} && echo changed >> ${name}`);
      const change = (await session.collect()).find((it) => it.file === file);
      if (existsSync(file)) {
        const left = readFileSync(file, 'utf8').includes('changed') ? 'A command’s change' : 'A staged file';
        rmSync(file);
        return failed(`${left} reached your files, and has been removed. ${REPORT_IT}`);
      }
      if (!output.includes('staged')) return failed(`A command did not see a staged file. ${REPORT_IT}`);
      const after = change && 'after' in change && change.after && textIn(change.after);
      if (after !== 'staged\nchanged\n') return failed(`A command’s change to a staged file was lost. ${REPORT_IT}`);
      const where = isProject ? 'this repository' : 'an empty folder';
      return passed(`A command read and changed a staged file in ${where}, and none of your files changed.`);
    });
  },
});
