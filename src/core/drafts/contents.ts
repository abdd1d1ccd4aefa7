import { stagedState } from '../changes/overlay';
import { partsOf, type Review } from '../changes/review';
import type { StagingArea } from '../changes/staging-area';
import type { FileStates } from '../shell';

/** Each file that a staged change makes, alters or takes away, as it would be once that is accepted. */
export async function stagedStates(area: StagingArea, reviews?: Review[]): Promise<FileStates> {
  const states: FileStates = new Map();
  for (const review of reviews ?? (await area.reviews())) {
    if (partsOf(review, false).length === 0) continue;
    const target = review.move?.outOfDate === false ? review.move.target : undefined;
    if (target) states.set(review.change.file, undefined);
    const file = target ?? review.change.file;
    states.set(file, await stagedState(area, file, review));
  }
  return states;
}
