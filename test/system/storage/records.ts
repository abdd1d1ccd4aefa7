import { randomUUID } from 'node:crypto';
import { NO_SPEND } from '../../../src/base/cost';
import type { Run } from '../../../src/runs/records';

export const runRecord = (): Run => ({
  version: 1,
  id: randomUUID(),
  startedAt: 1,
  options: { model: 'm', parallel: 1, caps: { issueUsd: 1, runUsd: 1, issueTokens: 1 }, push: false, isolated: false },
  step: 'work',
  checks: [],
  workIds: [],
  remarks: [],
  spend: NO_SPEND,
});
