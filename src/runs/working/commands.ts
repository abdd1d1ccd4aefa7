import * as z from 'zod';
import { parseJson } from '../../base/json';
import type { ProjectGit } from '../../git/project-git';

// How a project is prepared and checked, going by the files of a commit.

export const INIT_SCRIPT = 'init.sh';
export const CHECK_SCRIPT = 'check.sh';

const manifestSchema = z.looseObject({ scripts: z.record(z.string(), z.string()).default({}) });
export type Manifest = z.infer<typeof manifestSchema>;

const PACKAGE_MANAGERS = [
  { lockfile: 'pnpm-lock.yaml', install: 'pnpm install --frozen-lockfile', test: 'pnpm test' },
  { lockfile: 'yarn.lock', install: 'yarn install --frozen-lockfile', test: 'yarn test' },
  { lockfile: 'bun.lock', install: 'bun install --frozen-lockfile', test: 'bun run test' },
  { lockfile: 'package-lock.json', install: 'npm ci', test: 'npm test' },
];

const TEST_COMMANDS = {
  'Cargo.toml': 'cargo test',
  'go.mod': 'go test ./...',
  'uv.lock': 'uv run pytest',
  'pytest.ini': 'python3 -m pytest',
};

export async function manifestAt(
  git: ProjectGit,
  commit: string,
  path = 'package.json',
): Promise<Manifest | undefined> {
  return parseJson((await git.read(commit, path)) ?? '', manifestSchema);
}

/** The one whose lockfile is here, or at the top of the workspace that this package belongs to. */
async function findPackageManager(
  git: ProjectGit,
  commit: string,
  files: string[],
): Promise<(typeof PACKAGE_MANAGERS)[number] | undefined> {
  const own = PACKAGE_MANAGERS.find(({ lockfile }) => files.includes(lockfile));
  if (own) return own;
  for (const parent of git.parents) {
    const has = async (name: string): Promise<boolean> => (await git.read(commit, parent + name)) !== undefined;
    const isTop =
      (await has('pnpm-workspace.yaml')) || (await manifestAt(git, commit, `${parent}package.json`))?.workspaces;
    for (const manager of isTop ? PACKAGE_MANAGERS : []) {
      if (await has(manager.lockfile)) return { ...manager, install: `cd ${parent} && ${manager.install}` };
    }
  }
  return undefined;
}

export async function findSetUpCommand(git: ProjectGit, commit: string): Promise<string | undefined> {
  const files = await git.files(commit);
  if (files.includes(INIT_SCRIPT)) return `bash ${INIT_SCRIPT}`;
  if (!files.includes('package.json')) return undefined;
  const manager = await findPackageManager(git, commit, files);
  if (manager) return manager.install;
  const needs = Object.keys((await manifestAt(git, commit)) ?? {}).some((key) =>
    /^(dev)?dependencies$|^workspaces$/i.test(key),
  );
  return needs ? 'npm install --no-package-lock' : undefined;
}

export async function findCheckCommand(git: ProjectGit, commit: string): Promise<string | undefined> {
  const files = await git.files(commit);
  if (files.includes(CHECK_SCRIPT)) return `bash ${CHECK_SCRIPT}`;
  const script = (await manifestAt(git, commit))?.scripts.test;
  if (script && !script.includes('no test specified')) {
    return (await findPackageManager(git, commit, files))?.test ?? 'npm test';
  }
  const known = Object.entries(TEST_COMMANDS).find(([file]) => files.includes(file))?.[1];
  if (known) return known;
  if ((await git.read(commit, 'pyproject.toml'))?.includes('[tool.pytest')) return TEST_COMMANDS['pytest.ini'];
  return /^test\s*:/m.test((await git.read(commit, 'Makefile')) ?? '') ? 'make test' : undefined;
}
