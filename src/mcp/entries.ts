import { join, relative } from 'node:path';
import * as z from 'zod';
import { sha256 } from '../base/digest';
import { describeFailure, Failure } from '../base/failure';
import { repositoryOf } from '../base/git-directory';
import { objectSchema, parseObject } from '../base/jsonc';
import { readText } from '../base/storage/read-text';
import { isDisabled } from './config';

const CLAUDE_FILE = '.mcp.json';
const FILES = [CLAUDE_FILE, '.vscode/mcp.json', '.cursor/mcp.json'];

const inputSchema = z.object({
  id: z.string(),
  type: z.string().optional(),
  description: z.string().optional(),
  default: z.coerce.string().optional(),
  password: z.boolean().optional(),
  options: z.array(z.union([z.string(), z.object({ value: z.string() }).transform(({ value }) => value)])).optional(),
});
export type Input = z.infer<typeof inputSchema>;

const fileSchema = z.object({
  mcpServers: objectSchema.default({}),
  servers: objectSchema.default({}),
  inputs: z.array(inputSchema).default([]),
});

/** A server as someone wrote it down, before its variables are filled in. */
export interface Entry {
  name: string;
  written: unknown;
  /** Changes with all that the user is shown for approval, and with where it is written. */
  key: string;
  /** What `${workspaceFolder}` means. */
  folder: string | undefined;
  /** The repository's file that lists it. Undefined for one in the user's settings. */
  file?: string;
  /** Claude Code's file also takes `${NAME}`. Elsewhere that is left for a shell. */
  takesBareVariables?: boolean;
  inputs: Input[];
}

/** The user's entries and the repository's. Of two with one name the user's counts, even if it is disabled. */
export async function readEntries(
  settings: Record<string, unknown>,
  roots: string[],
): Promise<{ entries: Entry[]; faults: string[] }> {
  const entries = Object.entries(settings).map(([name, written]): Entry => {
    return { name, written, key: keyOf(name, written), folder: roots[0], inputs: [] };
  });
  const faults: string[] = [];
  const read = new Set<string>();
  for (const root of roots) {
    for (const folder of [root, repositoryOf(root)?.top ?? root]) {
      if (read.has(folder)) continue;
      read.add(folder);
      for (const path of FILES) {
        try {
          const found = await entriesIn(
            folder,
            path,
            roots.length > 1 ? join(folder, path) : relative(root, join(folder, path)),
          );
          entries.push(...found.filter(({ name }) => !entries.some((it) => it.name === name)));
        } catch (error) {
          faults.push(describeFailure(error).message);
        }
      }
    }
  }
  return { entries: entries.filter(({ written }) => !isDisabled(written)), faults };
}

async function entriesIn(folder: string, path: string, file: string): Promise<Entry[]> {
  const text = readText(join(folder, path));
  if (!text.trim()) return [];
  const { data, error } = fileSchema.safeParse(await parseObject(file, text));
  if (!data) throw new Failure('refused', `${file} has a mistake in ${error.issues[0]?.path.join('.') ?? 'its form'}.`);
  return Object.entries({ ...data.servers, ...data.mcpServers }).map(([name, written]) => {
    const inputs = data.inputs.filter(({ id }) => JSON.stringify(written).includes(`\${input:${id}}`));
    const key = keyOf(name, written, inputs, join(folder, path));
    return { name, written, key, folder, file, inputs, takesBareVariables: path === CLAUDE_FILE };
  });
}

const keyOf = (...parts: unknown[]): string => sha256(JSON.stringify(parts));
