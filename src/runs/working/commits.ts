import * as z from 'zod';
import { parseJson } from '../../base/json';
import { paragraphs } from '../../base/markdown';
import { type MessageStyle, subjectIn } from '../../git/message-style';
import type { Commit, ProjectGit } from '../../git/project-git';
import { TRAILER_PREFIX } from '../../git/submodule-sources';
import { proofSchema } from '../../proof/records';
import { type Attempt, RECORD_VERSION } from '../records';
import { attemptTitle } from '../text';

// Each commit of a run ends with its issue and proof, so that any clone can tell whose feature has broken.
const trailerSchema = z.object({
  version: z.literal(RECORD_VERSION),
  issue: z.uuid(),
  work: z.string(),
  proof: proofSchema.optional(),
});
type Trailer = z.infer<typeof trailerSchema> & { commit: string };

/** In the repository's style. A commit that the model has not handed in is marked as unfinished. */
export function commitMessage(attempt: Attempt, style: MessageStyle, isHandedIn: boolean): string {
  const { id, kind, issue, submission, round } = attempt;
  const identifier = kind === 'set_up' ? undefined : issue.identifier;
  const title = round?.title ?? (identifier ? issue.title : attemptTitle(attempt));
  const subject = subjectIn(style, { title, identifier, labels: issue.labels });
  const { summary, proof } = (isHandedIn && submission) || {};
  const trailers = [
    ...(identifier && !subject.includes(identifier) ? [`Refs: ${identifier}`] : []),
    TRAILER_PREFIX + JSON.stringify({ version: RECORD_VERSION, issue: issue.id, work: id, proof }),
  ];
  return `${paragraphs(isHandedIn ? subject : `${subject} (unfinished)`, summary, trailers.join('\n'))}\n`;
}

export const subjectOf = ({ message }: Commit): string => message.split('\n', 1)[0] ?? '';

/** Undefined for a person's commit. */
export function trailerOf({ id, message }: Commit): Trailer | undefined {
  const lastLine = message.trimEnd().split('\n').at(-1) ?? '';
  const trailer = parseJson(lastLine.trim().slice(TRAILER_PREFIX.length), trailerSchema);
  return trailer && { ...trailer, commit: id };
}

/** Newest first. With a path, of the commits that added it. */
export async function trailersIn(git: ProjectGit, tip: string, path?: string): Promise<Trailer[]> {
  return (await git.log(tip, TRAILER_PREFIX, path)).flatMap((commit) => trailerOf(commit) ?? []);
}
