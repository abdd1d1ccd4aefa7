import * as z from 'zod';
import { parseJson } from '../../base/json';
import { paragraphs } from '../../base/markdown';
import type { ProjectGit } from '../../git/project-git';
import { proofSchema } from '../../proof/records';
import { type Attempt, RECORD_VERSION } from '../records';
import { attemptTitle } from '../text';

// Each commit of a run ends with its issue and proof, so that any clone can tell whose feature has broken.
const TRAILER_PREFIX = 'Throughline: ';

const trailerSchema = z.object({
  version: z.literal(RECORD_VERSION),
  issue: z.uuid(),
  work: z.string(),
  proof: proofSchema.optional(),
});
export type Trailer = z.infer<typeof trailerSchema> & { commit: string };

/** A commit that the model has not handed in is marked as unfinished. */
export function commitMessage(attempt: Attempt, isHandedIn: boolean): string {
  const { id, issue, submission } = attempt;
  const title = attemptTitle(attempt).replace(/\s+/g, ' ');
  const { summary, proof } = (isHandedIn && submission) || {};
  const trailer = JSON.stringify({ version: RECORD_VERSION, issue: issue.id, work: id, proof });
  return `${paragraphs(isHandedIn ? title : `Unfinished: ${title}`, summary, TRAILER_PREFIX + trailer)}\n`;
}

/** Newest first. With a path, of the commits that added it. */
export async function trailersIn(git: ProjectGit, tip: string, path?: string): Promise<Trailer[]> {
  return (await git.log(tip, TRAILER_PREFIX, path)).flatMap(({ id, message }) => {
    const lastLine = message.trimEnd().split('\n').at(-1) ?? '';
    const trailer = parseJson(lastLine.trim().slice(TRAILER_PREFIX.length), trailerSchema);
    return trailer ? [{ ...trailer, commit: id }] : [];
  });
}
