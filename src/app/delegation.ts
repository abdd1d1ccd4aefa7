import { basename } from 'node:path';
import * as z from 'zod';
import { describeFailure, Failure, type FailureInfo, isTransient } from '../base/failure';
import { folderKey } from '../base/storage/folder-names';
import { createAdmission } from '../delegation/admission';
import { answerQuestion } from '../delegation/question';
import { createDelegationServer, type DelegationServer, type ServerOptions } from '../delegation/server';
import { type Worker, workOnDelegation } from '../delegation/work';
import { gitOf } from '../runs/decisions/finished-work';
import type { BacklogHost } from '../runs/host';
import { assertSandboxed } from '../runs/launch';
import { assertCanOpen } from '../runs/pull-requests/publish';
import type { Run, RunOptions } from '../runs/records';
import type { App } from './app';
import { limitsOf, runOptionsOf } from './options';

const QUESTIONS_AT_ONCE = 2;
const RETRY_MS = 30_000;

const serverSchema = z.object({ version: z.literal(1), id: z.uuid() });

type Options = Pick<ServerOptions, 'appUserId' | 'teams' | 'signal' | 'onAnswer' | 'onProblem'> &
  Pick<RunOptions, 'isolated' | 'base'> &
  Pick<Worker, 'listener'>;

interface Delegations {
  server: DelegationServer;
  /** Starts any other run of the server's under the same limits. */
  admit: (start: () => Promise<Run>) => Promise<Run>;
  whyNoPullRequests: FailureInfo | undefined;
  close: () => Promise<void>;
}

/** What would fail every delegation fails here instead. */
export async function openDelegations(app: App, host: BacklogHost, given: Options): Promise<Delegations> {
  const { store, setting } = app;
  const { isolated, base, listener, signal } = given;
  const [model, key] = [setting('model'), folderKey(host.path)];
  const [tracker] = await Promise.all([
    host.tracker(),
    gitOf(host),
    assertSandboxed(host, isolated),
    host.model(model),
  ]);
  const whyNoPullRequests = await assertCanOpen(host, signal).then(
    () => undefined,
    (error: unknown) => (isTransient(describeFailure(error)) ? undefined : describeFailure(error)),
  );
  const made = { version: 1 as const, id: crypto.randomUUID() };
  const { id: serverId } = await store.update(`delegation-servers/${key}`, serverSchema, (saved) => saved ?? made);
  const lock = await host.runs.lock(serverId);
  if (!lock) throw new Failure('conflict', 'Another throughline serve is taking delegations in this folder.');

  const cap = { store, name: `delegation-spend/${key}`, dailyUsd: setting('runs.dailyBudget'), now: () => new Date() };
  const admit = createAdmission(setting('runs.parallel'), cap, RETRY_MS);
  const admitQuestion = createAdmission(QUESTIONS_AT_ONCE, cap, RETRY_MS);
  const options = { ...runOptionsOf(app), parallel: 1, isolated, base, pr: !whyNoPullRequests };
  const server = createDelegationServer({
    ...{ ...given, tracker, serverId, repository: basename(host.path) },
    work: (turn) => workOnDelegation({ host, options, admit, listener, retryMs: RETRY_MS }, turn),
    answerQuestion: (turn) =>
      answerQuestion({ host, serverId, model, base, limits: limitsOf(app), admit: admitQuestion }, turn),
  });
  return {
    server,
    whyNoPullRequests,
    admit: (start) =>
      admit({ usd: options.caps.issueUsd, signal, onWait: () => undefined }, async (budget) => {
        const run = await start();
        budget.spent = run.spend.usd;
        return run;
      }),
    close: () => lock.release(),
  };
}
