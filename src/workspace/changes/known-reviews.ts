import type { Workspace } from '../workspace';
import type { Change } from './change';
import { type Review, reviewChange } from './review';

const known = new WeakMap<Change, { signature: string | undefined; review: Review }>();

/** Reads the file again, and keeps the result for `reviewAll`. */
export async function reviewAfresh(change: Change, workspace: Workspace): Promise<Review> {
  // Taken first, so that a write during the read shows the next time.
  const signature = signatureFor(change, workspace.signatures());
  const review = await reviewChange(change, workspace);
  known.set(change, { signature, review });
  return review;
}

/** Runs before each step, so it reads only the files that have changed since they were last read. */
export async function reviewAll(changes: Change[], workspace: Workspace): Promise<Review[]> {
  if (changes.length === 0) return [];
  const signatures = workspace.signatures();
  const reviews: Review[] = [];
  for (const change of changes) {
    const earlier = known.get(change);
    const isCurrent = earlier?.signature !== undefined && earlier.signature === signatureFor(change, signatures);
    reviews.push(isCurrent ? earlier.review : await reviewAfresh(change, workspace));
  }
  return reviews;
}

function signatureFor({ file, movedTo }: Change, signatures: (file: string) => string | undefined): string | undefined {
  const own = signatures(file);
  if (own === undefined || movedTo === undefined) return own;
  const target = signatures(movedTo);
  return target && own + target;
}
