import { deliveryOf } from '../../runs/decisions/project';
import type { BacklogHost } from '../../runs/host';
import type { Delivery, Run } from '../../runs/records';

/** How long git's answer is reused: the tab is drawn often, but the user may merge the branch by hand. */
const KEPT_MS = 10_000;

/** What git has to say about the ways in which a folder's finished work can reach the user. */
interface Deliveries {
  /** Without a remote there is nowhere to open a pull request. */
  hasRemote(host: BacklogHost): Promise<boolean>;
  /** For the project's latest run. */
  of(host: BacklogHost, run: Run): Promise<Delivery | undefined>;
  forget(): void;
}

export function createDeliveries(): Deliveries {
  const known = new Map<BacklogHost, { runId: string; at: number; delivery: Delivery | undefined }>();
  const remotes = new Map<BacklogHost, { at: number; isThere: boolean }>();
  return {
    forget: () => known.clear(),
    async hasRemote(host) {
      const last = remotes.get(host);
      if (last && Date.now() - last.at < KEPT_MS) return last.isThere;
      const isThere = await (await host.pullRequests()).forge().then(Boolean, () => false);
      remotes.set(host, { at: Date.now(), isThere });
      return isThere;
    },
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
