import * as z from 'zod';
import type { ChangeRecord } from '../../agent/journal/entries';
import { parseJson } from '../../base/json';
import { loadChange } from '../../workspace/changes/change';
import { applySplices } from '../../workspace/changes/hunks';
import type { StagingArea } from '../../workspace/changes/staging-area';
import type { CommandRequest } from '../commands/gate';

interface Manager {
  manifest: RegExp;
  lockfile: string;
  command: string;
  /** It installs outside the project too, which would not last in the sandbox. */
  needsHome?: boolean;
}

// The first whose lockfile is there, in the manifest's folder or above it, is the project's.
const MANAGERS: Manager[] = [
  { manifest: /^package\.json$/, lockfile: 'pnpm-lock.yaml', command: 'pnpm install' },
  { manifest: /^package\.json$/, lockfile: 'yarn.lock', command: 'yarn install', needsHome: true },
  { manifest: /^package\.json$/, lockfile: 'bun.lock', command: 'bun install' },
  { manifest: /^package\.json$/, lockfile: 'package-lock.json', command: 'npm install' },
  { manifest: /^package\.json$/, lockfile: 'package.json', command: 'npm install --no-package-lock' },
  { manifest: /^pyproject\.toml$/, lockfile: 'uv.lock', command: 'uv sync', needsHome: true },
  { manifest: /^pyproject\.toml$/, lockfile: 'poetry.lock', command: 'poetry install', needsHome: true },
  { manifest: /^Pipfile$/, lockfile: 'Pipfile.lock', command: 'pipenv sync --dev', needsHome: true },
  { manifest: /^requirements\.txt$/, lockfile: '.venv/bin/pip', command: '.venv/bin/pip install -r requirements.txt' },
  {
    manifest: /^requirements\.txt$/,
    lockfile: 'requirements.txt',
    command: 'pip install -r requirements.txt',
    needsHome: true,
  },
  { manifest: /^Gemfile$/, lockfile: 'Gemfile', command: 'bundle install', needsHome: true },
  { manifest: /^composer\.json$/, lockfile: 'composer.json', command: 'composer install' },
];

const baseName = (name: string): string => name.split(/[\\/]/).at(-1) ?? '';

const managersOf = (file: string): Manager[] =>
  MANAGERS.filter(({ manifest, lockfile }) => manifest.test(baseName(file)) || lockfile === baseName(file));

export const namesDependencies = (file: string): boolean => managersOf(file).length > 0;

/** A new script in package.json needs no install. */
function changesDependencies({ journal }: StagingArea, undo: ChangeRecord): boolean {
  const change = baseName(undo.file) === 'package.json' ? loadChange(journal, undo) : undefined;
  if (!change) return true;
  const [after, before] = [change.base, applySplices(change.base, change.hunks)].map((lines) => {
    const fields = Object.entries(parseJson(lines.join(''), z.record(z.string(), z.unknown())) ?? {});
    return JSON.stringify(fields.filter(([name]) => /dependencies|overrides|resolutions|workspaces/i.test(name)));
  });
  return after !== before;
}

/** The installs that accepted changes call for, since the last one was run or turned down. */
export async function neededInstalls(area: StagingArea): Promise<CommandRequest[]> {
  const { entries } = area.journal;
  // Half of a manifest and its lockfile would not install.
  if (area.changes().some(({ file }) => namesDependencies(file))) return [];
  const since = entries.slice(entries.findLastIndex((entry) => entry.type === 'note' && entry.settlesInstall) + 1);
  const undone = new Set(since.flatMap((entry) => (entry.type === 'undone' && !entry.left ? entry.turn : [])));
  const written = since.flatMap((entry) => (entry.type === 'writing' && !undone.has(entry.turn) ? entry.undo : []));
  const files = new Set(
    written.filter((it) => namesDependencies(it.file) && changesDependencies(area, it)).map((it) => it.file),
  );
  const found = await Promise.all([...files].map((file) => installFor(area, file)));
  const requests = found.filter((request) => request !== undefined);
  return [...new Map(requests.map((request) => [request.folder.name + request.command, request])).values()];
}

async function installFor({ workspace }: StagingArea, file: string): Promise<CommandRequest | undefined> {
  const parts = workspace.nameOf(file).split('/');
  const folders = parts.map((_, up) => parts.slice(0, -1 - up).join('/') || '.');
  for (const { lockfile, command, needsHome } of managersOf(file)) {
    for (const name of folders) {
      const found = await workspace.resolve(`${name}/${lockfile}`).catch(() => undefined);
      if (found?.kind !== 'file') continue;
      const folder = await workspace.resolve(name);
      return { command, folder, background: false, access: needsHome ? 'unsandboxed' : 'workspace' };
    }
  }
  return undefined;
}
