import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { dataFolder } from '../../../src/base/storage/files';
import { readRuns } from '../../../src/runs/history';
import { reportedCommit } from '../../../src/runs/reporting/report';
import { integrationBranch, issueBranch } from '../../../src/runs/scheduling/branches';
import { claimsOn } from '../../../src/runs/scheduling/claim';
import { trailersIn } from '../../../src/runs/working/commits';
import { git, gitRepository, tempFolder, writeFiles } from '../../support/temp';
import { reportsOf } from '../../system/runs/project';
import { useRuns } from '../../system/runs/setup';
import { ISSUE, issueName, spend, TEAM } from './fixture';

const RUN = '33333333-3333-4333-8333-333333333333';
const WORK = '44444444-4444-4444-8444-444444444444';
const JOURNAL = '66666666-6666-4666-8666-666666666666';
const CLAIMS = ['2b0b296a-5a69-4f54-b139-b725ab7d4bab', '676d31f0-31af-44ba-8050-567c14667796'];
const SCREENSHOT = 'd96f581cceddfaf96d5ef73465cd75fe036a717fea10ffd82b2484771d1f93e9';

const proof = { command: 'sh test/csrf.sh', files: ['test/csrf.sh'] };
const checks = [
  { kind: 'prepare', name: 'npm ci', outcome: 'passed', message: 'Exit code 0.' },
  { kind: 'proof', name: proof.command, outcome: 'passed', message: 'Exit code 0.' },
  { kind: 'check', name: 'npm test', outcome: 'failed', message: 'Exit code 1.', output: 'not ok 1' },
  { kind: 'browser', name: 'pin-a-note', outcome: 'passed', message: 'All 3 steps passed.', screenshot: SCREENSHOT },
  { kind: 'proof_on_base', name: proof.command, outcome: 'not_run', message: 'The base could not be set up.' },
];
const run = {
  version: 1,
  id: RUN,
  startedAt: 1,
  options: {
    model: 'claude-sonnet-5-6',
    parallel: 1,
    caps: { issueUsd: 5, runUsd: 25, issueTokens: 2_000_000 },
    push: false,
    isolated: false,
  },
  step: 'work',
  checks: [],
  workIds: [WORK],
  remarks: [],
  spend,
};
const work = {
  version: 1,
  id: WORK,
  runId: RUN,
  kind: 'issue',
  issue: { ...issueName, url: 'https://linear.app/demo/issue/ENG-1', teamId: TEAM },
  branch: 'throughline/eng-1',
  startedAt: 2,
  step: 'prepare',
  claimId: CLAIMS[0],
  conflicts: [],
  checks: [],
  setbacks: [],
  spend,
  isApproved: false,
};

function store(root: string, run: object, work: object) {
  writeFiles(join(dataFolder(), 'runs', createHash('sha256').update(root).digest('hex').slice(0, 16)), {
    [`runs/${RUN}.json`]: JSON.stringify(run),
    [`works/${WORK}.json`]: JSON.stringify(work),
    [`journals/${JOURNAL}.jsonl`]: `{"version":1,"id":"${JOURNAL}","createdAt":1,"system":"","tools":[]}\n{"type":"started"}\n`,
    [`screenshots/${SCREENSHOT}.jpg`]: Buffer.from('/9j/2Q==', 'base64'),
  });
}

describe('A run stored in format 1', () => {
  const t = useRuns();

  it('opens whole, with its journal and screenshots', async () => {
    const failure = { kind: 'rate_limited', message: 'Wait.', service: 'anthropic', retryAt: 9 };
    const ended = {
      ...run,
      endedAt: 9,
      options: { ...run.options, issue: 'ENG-1', check: 'npm test', setup: 'npm ci', maxIterations: 3 },
      step: 'ended',
      pause: { failure, until: 9 },
      project: { name: 'Shop', url: 'https://linear.app/p', branch: 'throughline/integration/shop', done: 1, total: 2 },
      checkCommand: 'npm test',
      checks,
      remarks: ['ENG-1 no longer works, and goes first.'],
      ending: { reason: 'failed', message: 'Wait.', failure },
    };
    const decided = {
      ...work,
      kind: 'regression',
      mergesInto: 'throughline/integration/shop',
      endedAt: 8,
      step: 'ended',
      takesOver: { workId: 'earlier', commit: 'c0' },
      evidence: 'not ok 1',
      brief: 'Keep the cookie.',
      journalId: JOURNAL,
      base: 'b1',
      commit: 'c1',
      conflicts: ['src/server.js'],
      submission: { summary: 'It works.', proof, notes: 'Mind the cookie.' },
      browserProblem: 'No browser was found.',
      checks,
      setbacks: ['Exit code 1.'],
      outcome: { status: 'waiting', reasons: ['It has no proof.'] },
      decision: 'sent_back',
    };
    const { folder, host } = t.open(tempFolder());
    store(folder, ended, decided);

    assert.deepEqual(await readRuns(host.runs, 10), [
      { run: ended, isLive: false, works: [{ work: decided, isLive: false }] },
    ]);
    assert.deepEqual((await host.runs.journals.read(JOURNAL)).entries, [{ type: 'started' }]);
    assert.equal(await host.runs.screenshot(SCREENSHOT), '/9j/2Q==');
  });

  it('has its report finished by the next run, which posts nothing twice', async () => {
    const { folder, issues, meta, ...project } = t.project([{ id: ISSUE, state: 'In Progress' }]);
    meta.id = '55555555-5555-4555-8555-555555555555';
    t.workspace.addComment(issues[0], `\`claim v1 ${WORK} until 2026-12-01T10:00:00.000Z\``, { id: CLAIMS[0] });
    t.workspace.addComment(issues[0], 'Not Done', { id: '3d66908e-93de-40f1-a4c0-bb60409fb35e' });
    t.workspace.addComment(meta, 'Out of date', { id: 'eb4472fe-9904-4979-a90c-c76ab53ed5ca' });
    const outcome = { status: 'failed', reasons: ['It gave up.'] };
    store(folder, run, { ...work, mergesInto: 'throughline/integration/sample', step: 'report', outcome });

    assert.deepEqual((await project.run({ issue: 'ENG-1' })).outcomes, ['ENG-1 failed']);
    assert.deepEqual(reportsOf(issues[0]), ['Not Done']);
    assert.equal(meta.comments.length, 1);
    assert.match(meta.comments[0].body, /It gave up\./);
  });

  it('is understood from its comments in Linear', () => {
    const comments = [
      {
        id: CLAIMS[1],
        body: `Throughline is working on this.\n\n\`claim v1 ${WORK} checked c1 until 2999-01-01T00:00:00.000Z\``,
      },
      { id: CLAIMS[0], body: 'Throughline worked on this.\n\n`claim v1 earlier ended`' },
      { id: 'report', body: '### Checked, and ready for review\n\n`report v1 proven c0`' },
    ];
    assert.deepEqual(claimsOn({ id: ISSUE, comments }), [
      { id: CLAIMS[0], workId: 'earlier', checked: undefined, status: 'ended' },
      { id: CLAIMS[1], workId: WORK, checked: 'c1', status: 'live' },
    ]);
    assert.equal(reportedCommit({ comments }), 'c0');
  });

  it('is understood from its commits and branches', async () => {
    const folder = gitRepository();
    const stamps = [{ proof }, { proof: { browser_check: 'pin-a-note' } }, {}].map((rest) => {
      const stamp = { version: 1, issue: ISSUE, work: WORK, ...rest };
      git(folder, 'commit', '--allow-empty', '--message', `ENG-1 Title\n\nThroughline: ${JSON.stringify(stamp)}`);
      return { ...stamp, commit: git(folder, 'rev-parse', 'HEAD') };
    });
    assert.deepEqual(await trailersIn(await t.open(folder).host.git(), 'main'), stamps.reverse());
    assert.equal(issueBranch('ENG-1'), 'throughline/eng-1');
    assert.equal(integrationBranch('Café & Shop 2'), 'throughline/integration/cafe-shop-2');
  });
});
