import { MAX_PARALLEL } from '../../base/limits';
import { type Args, defineCommand, type Options } from '../arguments';

const options = {
  issue: { type: 'text', placeholder: 'ISSUE', help: 'Work on this issue only' },
  check: { type: 'text', placeholder: 'CMD', help: 'The check command (default: found from the files)' },
  setup: { type: 'text', placeholder: 'CMD', help: 'Prepares a new checkout (default: init.sh)' },
  'max-iterations': { type: 'count', placeholder: 'N', help: 'Stop after N issues' },
  budget: { type: 'usd', placeholder: 'USD', help: 'The most to spend on the run' },
  'issue-budget': { type: 'usd', placeholder: 'USD', help: 'The most to spend on one issue' },
  parallel: { type: 'count', max: MAX_PARALLEL, placeholder: 'N', help: 'Work on N issues side by side' },
  model: { type: 'text', placeholder: 'ID', help: 'Use this model' },
  list: { type: 'flag', help: 'List the issues that are ready, and change nothing' },
  push: { type: 'flag', help: 'Fetch and push the run’s branches' },
  isolated: { type: 'flag', help: 'This machine is disposable: run without a sandbox' },
  json: { type: 'flag', help: 'Print one JSON value' },
} satisfies Options;
export type RunArgs = Args<typeof options>;

export const runCommand = defineCommand({
  summary: 'Work the backlog, unattended',
  usage: ['[--issue ISSUE] [options]', '--list [--json]'],
  description:
    'Works on the issues of this folder’s planned project, or else on yours, each in a\n' +
    'git worktree of its own. An issue is Done only once its test has been seen to fail\n' +
    'without the change and to pass with it. Your checkout is never touched.',
  maxOperands: 0,
  options,
  load: async () => (await import('./command')).run,
});
