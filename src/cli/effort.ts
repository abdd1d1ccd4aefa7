import type { Model } from '../agent/model';
import type { App } from '../app/app';
import { effortOf } from '../app/options';
import type { Host } from './host';

/** Says so if the model lacks the effort that was asked for, since the request then leaves it out. */
export async function warnOfEffort(app: App, model: Model, { screen, signal }: Host): Promise<void> {
  const effort = effortOf(app);
  if (effort && !(await model.efforts(signal)).includes(effort))
    screen.warn(`${model.id} does not offer the effort ${effort}, so it works at its default.`);
}
