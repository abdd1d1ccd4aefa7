import * as z from 'zod';
import { unlessNotFound } from '../../base/failure';
import type { Store } from '../../base/storage/store';
import { derivedId } from '../writes';
import type { IssueSession } from './session';
import { findTodo } from './todo';

const KEPT_MS = 30 * 24 * 3_600_000;
// A tag is saved just before its issue's write, so for a moment the issue is neither waiting nor in Linear.
const SETTLED_MS = 60_000;

/** Where a TODO is. The texts are digests, since a line may hold a secret. */
const anchorSchema = z.object({ line: z.number(), text: z.string(), above: z.string(), below: z.string() });
type Anchor = z.infer<typeof anchorSchema>;

const tagSchema = z.object({
  issueId: z.string(),
  /** Set once the issue is known to exist. */
  identifier: z.string().optional(),
  uri: z.string(),
  anchor: anchorSchema,
  since: z.number(),
});
type Tag = z.infer<typeof tagSchema>;
const schema = z.object({ version: z.literal(1), tags: z.array(tagSchema) });

export function anchorAt(lines: string[], line: number): Anchor {
  const digest = (text = ''): string => derivedId(text.trim());
  const hasText = (text: string): boolean => text.trim() !== '';
  return {
    line,
    text: digest(lines[line]),
    above: digest(lines.slice(0, line).findLast(hasText)),
    below: digest(lines.slice(line + 1).find(hasText)),
  };
}

/** The TODO's line now: the one with its words, or, if it was reworded, with its neighbours. Among equals, the nearest. */
function findAnchor(lines: string[], anchor: Anchor): number | undefined {
  const candidates = lines.flatMap((text, line) => {
    if (!findTodo(text)) return [];
    const here = anchorAt(lines, line);
    const neighbours = Number(here.above === anchor.above) + Number(here.below === anchor.below);
    const isReworded = neighbours === 2 && !/\([A-Z0-9]+-\d/.test(text);
    if (here.text !== anchor.text && !isReworded) return [];
    return [{ line, score: neighbours + (here.text === anchor.text ? 3 : 0), distance: Math.abs(line - anchor.line) }];
  });
  return candidates.sort((a, b) => b.score - a.score || a.distance - b.distance)[0]?.line;
}

/** The files that this window may edit. */
export interface TodoFiles {
  /** Undefined if the file is gone, or is another window's. */
  open(
    uri: string,
  ): Promise<{ lines: string[]; insert(line: number, column: number, text: string): Promise<boolean> } | undefined>;
}

/** The TODO comments that wait for their new issue's identifier to be written into them. They outlast a restart. */
export interface TodoTags {
  add(issueId: string, uri: string, anchor: Anchor): Promise<void>;
  remove(issueId: string): Promise<void>;
  has(uri: string, lines: string[], line: number): Promise<boolean>;
  /** Follows a file or a folder to its new name. */
  move(from: string, to: string): Promise<void>;
  /** Writes the identifier into each TODO whose issue exists by now. */
  write(files: TodoFiles): Promise<void>;
}

export function todoTags(store: Store, session: IssueSession): TodoTags {
  const name = async (): Promise<string> => `todo-tags/${(await session.viewer()).id}`;
  const read = async (): Promise<Tag[]> => (await store.read(await name(), schema))?.tags ?? [];
  async function change(edit: (tags: Tag[]) => Tag[]): Promise<void> {
    await store.update(await name(), schema, (saved) => ({ version: 1 as const, tags: edit(saved?.tags ?? []) }));
  }
  const remove = (issueId: string): Promise<void> => change((tags) => tags.filter((tag) => tag.issueId !== issueId));

  /** The issue's identifier, once it exists. Another window or the command line may have created it. */
  async function identifierOf({ issueId, since }: Tag): Promise<string | undefined> {
    let issue = session.known(issueId);
    if (!issue && (await session.outbox.unsent()).some(({ id }) => id === issueId)) return undefined;
    issue ??= await unlessNotFound(session.tracker.issue(issueId));
    const identifier = issue?.identifier;
    if (identifier) await change((tags) => tags.map((tag) => (tag.issueId === issueId ? { ...tag, identifier } : tag)));
    else if (Date.now() - since > SETTLED_MS) await remove(issueId);
    return identifier;
  }

  /** Whether the file names the issue now. The TODO may be on another branch for a while. */
  async function writeOne(tag: Tag, files: TodoFiles): Promise<boolean> {
    const identifier = tag.identifier ?? (await identifierOf(tag));
    const file = identifier && (await files.open(tag.uri));
    if (!file) return false;
    if (file.lines.some((text) => text.includes(`(${identifier})`) || text.includes(`(${identifier},`))) return true;
    const line = findAnchor(file.lines, tag.anchor) ?? -1;
    const insertion = findTodo(file.lines[line] ?? '')?.tag(identifier);
    return insertion !== undefined && file.insert(line, insertion.column, insertion.text);
  }

  return {
    add: (issueId, uri, anchor) => change((tags) => [...tags, { issueId, uri, anchor, since: Date.now() }]),
    remove,
    has: async (uri, lines, line) =>
      (await read()).some((tag) => tag.uri === uri && findAnchor(lines, tag.anchor) === line),
    async move(from, to) {
      const isMoved = ({ uri }: Tag): boolean => uri === from || uri.startsWith(`${from}/`);
      if (!(await read()).some(isMoved)) return;
      await change((tags) =>
        tags.map((tag) => (isMoved(tag) ? { ...tag, uri: to + tag.uri.slice(from.length) } : tag)),
      );
    },
    async write(files) {
      for (const tag of await read()) {
        if (Date.now() - tag.since > KEPT_MS || (await writeOne(tag, files))) await remove(tag.issueId);
      }
    },
  };
}
