import assert from 'node:assert/strict';
import type { ApprovalRequest, Verdict } from '../../../../src/agent/approval';
import { createMemoryJournal, newHeader } from '../../../../src/agent/journal/journal';
import { runAgent } from '../../../../src/agent/loop';
import { textBlock, textOf } from '../../../../src/agent/model';
import { startChatTools } from '../../../../src/app/tools';
import { createScope } from '../../../../src/chat/setup';
import { toolUse } from '../../../stand-ins/anthropic';
import { missing } from '../../../support/app';
import type { Files } from '../../../support/temp';
import { never, useServices } from '../../resources/setup';

type Decide = (request: ApprovalRequest) => Verdict | Promise<Verdict>;

export const valuesOn = ({ fields }: ApprovalRequest) => Object.fromEntries(fields.map((it) => [it.name, it.value]));

export const confirm =
  (edits = {}): Decide =>
  (request) => ({ approved: true, choice: request.choices[0].id, values: { ...valuesOn(request), ...edits } });

interface ChatOptions {
  files?: Files;
  issue?: { id: string; identifier: string; title: string };
  defaultTeam?: string;
  connected?: boolean;
}

/** The real loop with a chat's tools, and a scripted model that makes one call. */
export function useChat() {
  const services = useServices();

  async function openChat({ files, issue, defaultTeam, connected = true }: ChatOptions = {}) {
    const unconnected = { tracker: missing('Linear'), outbox: missing('Linear') };
    const window = services.open({ files, defaultTeam, ...(!connected && unconnected) });
    const { app, secrets } = window;
    const model = await app.model('claude-haiku-5-5');
    const journal = createMemoryJournal(newHeader({ system: 'Help.', tools: [], issue }));
    const scope = createScope(journal, app, () => undefined);
    const tools = await startChatTools(app, { warn: assert.fail }).toolbox(scope);
    journal.header.tools.push(...tools.map(({ definition }) => definition));
    await secrets.refresh();

    async function call(name: string, input: object, decide = confirm(), signal = never) {
      services.anthropic.script(toolUse(name, input), 'Done.');
      journal.append({ type: 'message', text: 'Go.', attachments: [], content: [textBlock('Go.')] });
      let card: ApprovalRequest | undefined;
      const approver = { decide: async (request: ApprovalRequest) => decide((card = request)) };
      const limits = { steps: 5, usd: 1, tokens: 1e6 };
      await runAgent({ model, journal, tools, approver, limits, redact: secrets.redact }, signal);
      const result = journal.entries.findLast((entry) => entry.type === 'result')!;
      return { ...result, text: textOf(result.content), card };
    }
    return { ...window, area: scope.area, tools, call };
  }

  return Object.assign(services, { openChat });
}
