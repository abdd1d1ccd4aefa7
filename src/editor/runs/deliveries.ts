import { type Delivery, deliveryOf } from '../../runs/decisions/project';
import type { BacklogHost } from '../../runs/host';
import type { Run } from '../../runs/records';

/** The user may merge the branch by hand. The tab is drawn far more often than git needs asking. */
const KEPT_MS = 10_000;

/** For each folder, the step that brings its planned project's code to the user. */
export interface Deliveries {
  /** For the project's latest run. */
  of(host: BacklogHost, run: Run): Promise<Delivery | undefined>;
  forget(): void;
}

export function createDeliveries(): Deliveries {
  const known = new Map<BacklogHost, { runId: string; at: number; delivery: Delivery | undefined }>();
  return {
    forget: () => known.clear(),
    async of(host, { id, project, ending }) {
      if (!project || !ending) return undefined;
      const last = known.get(host);
      if (last?.runId === id && Date.now() - last.at < KEPT_MS) return last.delivery;
      // The run's record outlives its repository.
      const delivery = await deliveryOf(host, project.branch).catch(() => undefined);
      known.set(host, { runId: id, at: Date.now(), delivery });
      return delivery;
    },
  };
}
