import type { Consent } from '../../agent/approval';
import { textBlock } from '../../agent/model';
import type { ToolOutput } from '../../agent/tool';
import { Failure } from '../../base/failure';
import { plural } from '../../base/text';
import type { DraftScope } from '../../shell/tools/chat-draft';
import { awaitReviewIfNeeded } from '../../shell/tools/command-runs';
import type { Toolbox } from '../../workspace/tools/toolbox';
import { browserTool, type PrepareReplay } from '../tools/browser';
import { jpegBlock } from '../tools/reports';
import { slugOf } from '../tools/save';
import { type BrowserSession, createBrowserSession } from '../tools/session';
import type { CheckResult, SavedCheck } from './check';
import { withStagedChecks } from './staged';
import { type CheckSetup, prepareSuite, reportOf, summarise } from './suite';

export interface BrowserSetup extends CheckSetup {
  /** The checks of every root, as they are on disk. */
  savedChecks(): Promise<SavedCheck[]>;
}

/** Each conversation has a browser of its own, which closes when it has been idle for a while. */
export function createBrowserToolbox(setup: BrowserSetup): { toolbox: Toolbox; close(id?: string): Promise<void> } {
  const sessions = new Map<string, BrowserSession>();

  async function close(only?: string): Promise<void> {
    await Promise.all([...sessions].flatMap(([id, session]) => ((only ?? id) === id ? session.close() : [])));
  }

  return {
    close,
    toolbox(scope: DraftScope) {
      const { id } = scope.area.journal.header;
      const session = sessions.get(id) ?? createBrowserSession(setup.launch);
      sessions.set(id, session);
      // Only a chat has a draft, and a user to ask.
      const tool = browserTool(scope, session, replayAction(scope, session, setup), scope.draft !== undefined);
      const prepare: typeof tool.prepare = async (...call) => {
        // The page comes from a server on the draft, which should have the user's latest changes too.
        scope.draft?.ownerIn(setup.runner);
        await scope.draft?.catchUp();
        return tool.prepare(...call);
      };
      return [{ ...tool, prepare }];
    },
  };
}

function replayAction(scope: DraftScope, session: BrowserSession, setup: BrowserSetup): PrepareReplay {
  return async (name, signal, report) => {
    const { runner } = setup;
    await awaitReviewIfNeeded({ ...scope, runner }, undefined, signal, report);
    const suite = select(await withStagedChecks(await setup.savedChecks(), scope.area), name);
    const prepared = await prepareSuite(suite, { ...setup, owner: scope.draft?.ownerIn(runner) }, session.origins);
    const line = { verb: 'Replay', subject: suite.length === 1 ? suite[0]?.name : plural(suite.length, 'check') };

    async function run(consent?: Consent): Promise<ToolOutput> {
      const results: CheckResult[] = [];
      const texts: string[] = [];
      for (const saved of suite) {
        report({ activity: `Replaying ${saved.name}` });
        const result = await prepared.replay(saved, consent, signal);
        results.push(result);
        texts.push(reportOf(saved.name, result, scope.secrets.redact));
      }
      const { screenshot } = results.find(({ outcome }) => outcome === 'failed') ?? {};
      return {
        content: [textBlock(texts.join('\n')), ...(screenshot ? [jpegBlock(screenshot)] : [])],
        isError: results.some(({ outcome }) => outcome !== 'passed'),
        line: { ...line, verb: 'Replayed', remark: summarise(results) },
      };
    }
    return prepared.approval ? { line, approval: prepared.approval, run } : { line, run };
  };
}

function select(all: SavedCheck[], name: string | undefined): SavedCheck[] {
  const chosen = all.filter((saved) => !name || slugOf(saved.name) === slugOf(name));
  if (chosen.length > 0) return chosen;
  const others =
    all.length > 0 ? `These are: ${all.map((saved) => saved.name).join(', ')}.` : 'Make one with save_check.';
  throw new Failure('not_found', `No check ${name ? `named ${name} ` : ''}is saved. ${others}`);
}
