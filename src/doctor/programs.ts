import { tmpdir } from 'node:os';
import which from 'which';
import type { App } from '../app/app';
import { proofHostOf } from '../app/proof';
import { shellIn } from '../app/tools';
import { unlessFailedAs } from '../base/failure';
import { commitOf, gitIfRepository, gitIn } from '../base/git';
import type { LaunchBrowser } from '../browser/chrome';
import { findBrowser } from '../browser/find';
import { committedCommands } from '../proof/project-commands';
import { type Check, failed, notSetUp, passed, skipped } from './check';

/** The first that takes settings from the environment, which is how a push gets its token. */
const LEAST_GIT = '2.31';
const BUILT_INS = /^(\[|:|cd|pushd|popd|set|eval|exec|exit|command|trap|ulimit|umask|wait|echo|test|true|false|time)$/;
/** What such a command calls may be found only once it runs. */
const CHANGES_PATH = /\bPATH=|(^|[\s;&(])(source|\.) /;

export const gitCheck = ({ credentials }: App, folder: string | undefined): Check => ({
  id: 'git',
  title: 'Git',
  async run({ signal }) {
    const env = credentials.env();
    const git = gitIn(folder ?? tmpdir(), { env });
    const version = /\d+(\.\d+)+/.exec(await git(['version'], { signal }))?.[0] ?? '';
    if (version.localeCompare(LEAST_GIT, 'en', { numeric: true }) < 0) {
      return failed(`Version ${version} is too old. Install ${LEAST_GIT} or later from https://git-scm.com.`);
    }
    const top = folder && (await gitIfRepository(folder, ['rev-parse', '--show-toplevel'], { env, signal }));
    if (!top)
      return notSetUp(`Version ${version} works, but this is no repository. For runs and proofs, run git init.`);
    const identity = await git.attempt(['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT'], { signal });
    const nameless = identity.ok ? '' : ' Set user.name and user.email for commits in your own name.';
    return passed(`Version ${version} reads this repository.${nameless}`);
  },
});

export const browserCheck = ({ setting }: App, launch: LaunchBrowser): Check => ({
  id: 'browser',
  title: 'Browser',
  subject: 'browser',
  async run() {
    const named = setting('browser.path').trim();
    const program = await (named ? findBrowser(named) : unlessFailedAs('unavailable', findBrowser('')));
    if (!program) return notSetUp('To check pages, install Chrome, Edge or Chromium, or set throughline.browser.path.');
    const browser = await launch({ origins: new Set(), patienceMs: 0 });
    await browser.read().finally(() => browser.close());
    return passed(`${program} starts and shows a page.`);
  },
});

/** The programs that the commands call by name. One that is named by a path may come with the set-up. */
async function programsIn(app: App, folder: string, commands: string[]): Promise<string[]> {
  const script = commands.filter((command) => !CHANGES_PATH.test(command)).join('\n');
  const { likelyCalls } = await shellIn(app, { roots: () => [folder] }).parse(script);
  const names = likelyCalls.flatMap((words) => words.find((word) => !/^\w+=/.test(word ?? '')) ?? []);
  return [...new Set(names)].filter((name) => !name.includes('/') && !BUILT_INS.test(name));
}

/** Says what runs and proofs would run in a folder, and runs none of it. */
export const commandsCheck = (app: App, folder: string, name?: string): Check => ({
  id: name ? `commands:${name}` : 'commands',
  title: name ? `Project commands in ${name}` : 'Project commands',
  async run({ signal, findingOf }) {
    if ((await findingOf('git')).status === 'failed') return skipped('See Git.');
    const env = app.credentials.env();
    const isRepository = await gitIfRepository(folder, ['rev-parse', '--git-dir'], { env, signal });
    const commit = isRepository && (await commitOf(gitIn(folder, { env }), 'HEAD'));
    if (!commit) return notSetUp('They are found from the committed files, and there are none.');

    const { setUp, checks, problem } = await committedCommands(proofHostOf(app, folder), commit);
    const subject = 'commands';
    const change = 'under Project Commands, or with throughline run --check or --setup';
    if (checks.length === 0) return { ...notSetUp(`No check command was found. Give one ${change}.`), subject };
    const quoted = (commands: string[]): string => commands.map((it) => `\`${it}\``).join(', ');
    const found = `${setUp ? `Set-up: ${quoted([setUp])}. ` : ''}Checks: ${quoted(checks)}.`;
    if (problem) return { ...failed(`${found} ${problem}`), subject };

    const programs = await programsIn(app, folder, [setUp ?? '', ...checks]);
    const missing = programs.filter((it) => !which.sync(it, { path: env.PATH ?? env.Path, nothrow: true }));
    if (missing.length > 0) {
      const fix = `Install that, or change the command ${change}.`;
      return { ...failed(`${found} Not on the PATH: ${missing.join(', ')}. ${fix}`), subject };
    }
    return passed(`${found}${programs.length > 0 ? ` On the PATH: ${programs.join(', ')}.` : ''} None was run.`);
  },
});
