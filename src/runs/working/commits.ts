import * as z from 'zod';
import { parseJson } from '../../base/json';
import { paragraphs } from '../../base/markdown';
import type { ProjectGit } from '../../git/project-git-type';
import { proofSchema, RECORD_VERSION, type Work } from '../records';
import { workTitle } from '../text';

// Each commit of a run ends with its issue and proof, so that any clone can tell whose feature has broken.
const TRAILER = 'Throughline: ';

const stampSchema = z.object({
  version: z.literal(RECORD_VERSION),
  issue: z.uuid(),
  work: z.string(),
  proof: proofSchema.optional(),
});
export type Stamp = z.infer<typeof stampSchema> & { commit: string };

/** A commit that the model has not handed in is marked as unfinished. */
export function commitMessage(work: Work, isHandedIn: boolean): string {
  const { id, issue, submission } = work;
  const title = workTitle(work).replace(/\s+/g, ' ');
  const { summary, proof } = (isHandedIn && submission) || {};
  const stamp = JSON.stringify({ version: RECORD_VERSION, issue: issue.id, work: id, proof });
  return `${paragraphs(isHandedIn ? title : `Unfinished: ${title}`, summary, TRAILER + stamp)}\n`;
}

/** Newest first. With a path, of the commits that added it. */
export async function stampsIn(git: ProjectGit, tip: string, path?: string): Promise<Stamp[]> {
  return (await git.log(tip, TRAILER, path)).flatMap(({ id, message }) => {
    const lastLine = message.trimEnd().split('\n').at(-1) ?? '';
    const stamp = parseJson(lastLine.trim().slice(TRAILER.length), stampSchema);
    return stamp ? [{ ...stamp, commit: id }] : [];
  });
}
