import { stagedState } from '../../workspace/changes/overlay';
import { partsOf, type Review } from '../../workspace/changes/review';
import type { StagingArea } from '../../workspace/changes/staging-area';
import type { FileStates } from '../types';

/**
 * Each file that a staged change makes, alters or takes away, as it would be once that is accepted. A file
 * of any size can be moved, and one that is too large to read is left out.
 */
export async function stagedStates(
  area: StagingArea,
  reviews?: Review[],
  onTooLarge?: (review: Review) => void,
): Promise<FileStates> {
  const states: FileStates = new Map();
  for (const review of reviews ?? (await area.reviews())) {
    if (partsOf(review, false).length === 0) continue;
    const target = review.move?.outOfDate === false && !review.move.isSameFile ? review.move.target : undefined;
    const file = target ?? review.change.file;
    try {
      states.set(file, await stagedState(area, file, review));
      if (target) states.set(review.change.file, undefined);
    } catch (error) {
      if (!target) throw error;
      onTooLarge?.(review);
    }
  }
  return states;
}
