import type { Workspace } from '../workspace';
import type { Change } from './change';
import { type Review, reviewChange } from './review';

const known = new WeakMap<Change, { stamp: string | undefined; review: Review }>();

/** Reads the file again, and keeps the result for `reviewAll`. */
export async function reviewAfresh(change: Change, workspace: Workspace): Promise<Review> {
  // Taken first, so that a write during the read shows the next time.
  const stamp = stampOf(change, workspace.stamps());
  const review = await reviewChange(change, workspace);
  known.set(change, { stamp, review });
  return review;
}

/** Runs before each step, so it reads only the files that have changed since they were last read. */
export async function reviewAll(changes: Change[], workspace: Workspace): Promise<Review[]> {
  if (changes.length === 0) return [];
  const stamps = workspace.stamps();
  const reviews: Review[] = [];
  for (const change of changes) {
    const earlier = known.get(change);
    const isCurrent = earlier?.stamp !== undefined && earlier.stamp === stampOf(change, stamps);
    reviews.push(isCurrent ? earlier.review : await reviewAfresh(change, workspace));
  }
  return reviews;
}

function stampOf({ file, movedTo }: Change, stamps: (file: string) => string | undefined): string | undefined {
  const own = stamps(file);
  if (own === undefined || movedTo === undefined) return own;
  const target = stamps(movedTo);
  return target && own + target;
}
