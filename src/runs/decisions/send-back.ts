import { Failure } from '../../base/failure';
import { shortKey } from '../../base/storage/files';
import { timeLimit } from '../../base/waiting';
import { postOnce } from '../../linear/post-once';
import type { AskLinear } from '../../linear/tracker';
import { askingOnce } from '../context';
import type { ActiveRun, BacklogHost, RunListener } from '../host';
import { launch } from '../launch';
import { sendBackReport } from '../reporting/decisions';
import { workBacklog } from '../run';
import { assertFree } from '../scheduling/branches';
import { gitOf, load, optionsFor, recordingDecision, type Settings, withAttempt } from './finished-work';

const POST_MS = 10_000;

/** A fresh conversation goes on from the branch as it is. The note is kept and posted first, in case none can start. */
export function sendBack(
  host: BacklogHost,
  id: string,
  { note, settings }: { note: string; settings: Settings },
  listener: RunListener = {},
): Promise<ActiveRun> {
  return withAttempt(host, id, async () => {
    if (!note.trim()) throw new Failure('refused', 'Say what should change.');
    const { attempt, run } = await load(host, id, 'send_back');
    await host.secrets.refresh();
    const brief = host.secrets.redact(note.trim().toWellFormed());
    await host.runs.attempts.save({ ...attempt, note: brief });
    const post = (linear: AskLinear): Promise<void> =>
      postOnce(linear, attempt.issue, `note ${shortKey(brief)} on ${id}`, () => sendBackReport(brief));
    // If Linear is out of reach, the run says so, or tries again.
    const isPosted = await post(askingOnce(host, timeLimit(POST_MS))).then(
      () => true,
      () => false,
    );

    await assertFree(await gitOf(host), attempt.branch);
    const { base, conflicts } = attempt;
    const pullRequest = attempt.pullRequest?.state === 'open' ? attempt.pullRequest : undefined;
    const options = await optionsFor(host, run, attempt, settings);
    return launch(host, options, recordingDecision(host, attempt, 'sent_back', listener), async (running) => {
      if (!isPosted) await post(running.linear);
      return workBacklog(running, { brief, base, conflicts, pullRequest });
    });
  });
}
