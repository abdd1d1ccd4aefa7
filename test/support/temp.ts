import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { atExit } from './processes';

/** Contents by relative path. */
export type Files = Record<string, string | Uint8Array>;

let root: string | undefined;

export function writeFiles(folder: string, files: Files) {
  mkdirSync(folder, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** A new folder holding `files`, by its real path. It is removed when this process ends. */
export function tempFolder(files: Files = {}) {
  if (!root) {
    // The names are short because the editor puts Unix sockets below them, whose paths hold about 100 bytes.
    const created = (root = realpathSync.native(mkdtempSync(join(tmpdir(), 'tl-'))));
    atExit(() => rmSync(created, { recursive: true, force: true, maxRetries: 5 }));
  }
  return writeFiles(mkdtempSync(join(root, 't')), files);
}

/** Everything under a folder, git's directory included: each file's bytes and mode, and where each link leads. */
export function contentsOf(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((it) => !it.isDirectory());
  return Object.fromEntries(
    entries.map((entry) => {
      const path = join(entry.parentPath, entry.name);
      const held = entry.isFile()
        ? `${statSync(path).mode & 0o777} ${readFileSync(path, 'latin1')}`
        : readlinkSync(path);
      return [relative(folder, path), held];
    }),
  );
}

const inherited = /^(PATH|PATHEXT|LANG|SHELL|SYSTEMROOT|WINDIR|COMSPEC|DISPLAY|XAUTHORITY)$/i;

/** An environment with no key, address or configuration of the user's, and an empty home unless one is given. */
export function cleanEnv(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const home = extra.HOME ?? tempFolder();
  const temp = tempFolder();
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name))),
    HOME: home,
    TMPDIR: temp,
    ...(process.platform === 'win32' && {
      USERPROFILE: home,
      APPDATA: join(home, 'AppData', 'Roaming'),
      LOCALAPPDATA: join(home, 'AppData', 'Local'),
      TEMP: temp,
      TMP: temp,
    }),
    GIT_CONFIG_NOSYSTEM: '1',
    ...extra,
  };
}

let gitEnv: NodeJS.ProcessEnv | undefined;

/** Runs real git in `folder`, and gives what it printed. */
export function git(folder: string, ...args: string[]) {
  gitEnv ??= cleanEnv();
  return execFileSync('git', args, { cwd: folder, env: gitEnv, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}

/** Makes `folder` a repository whose branch `main` has everything in one commit. */
export function initRepository(folder: string) {
  git(folder, 'init', '--initial-branch=main');
  git(folder, 'config', 'user.name', 'Demo user');
  git(folder, 'config', 'user.email', 'demo@example.com');
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', '--allow-empty', '--message=First commit');
  return folder;
}

export const gitRepository = (files: Files = {}) => initRepository(tempFolder(files));
