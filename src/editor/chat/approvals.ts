import { type Approver, declined, type Verdict } from '../../agent/approval';
import { createQueue, untilAborted } from '../../base/waiting';
import { approvalIntentSchema } from '../../protocol/chat';
import type { Panel } from '../panel';
import type { OpenChat } from './open-chat';

/** Gives each chat an approver, which asks with a card in that chat, one request at a time. It never takes the focus. */
export function createPanelApprovers(panel: Panel): (open: OpenChat) => Approver {
  const answers = new Map<string, (verdict: Verdict) => void>();
  panel.handle(approvalIntentSchema, {
    approve: ({ id, choice, values }) => answers.get(id)?.({ approved: true, choice, values }),
    decline: ({ id, note }) => answers.get(id)?.(declined(note)),
  });

  const ask = async (open: OpenChat, ...[request, signal]: Parameters<Approver['decide']>): Promise<Verdict> => {
    const id = crypto.randomUUID();
    try {
      open.show({ approval: { id, request } });
      const verdict = await untilAborted(new Promise<Verdict>((resolve) => answers.set(id, resolve)), signal);
      if (!verdict.approved) return verdict;
      if (!request.choices.some((choice) => choice.id === verdict.choice)) return { approved: false };
      // The panel can change only the fields that were offered for editing.
      const values = request.fields.map(({ name, value, control }): [string, string] => {
        const isFixed = control === 'fixed' || control === 'code';
        return [name, isFixed ? value : (verdict.values[name] ?? value)];
      });
      return { ...verdict, values: Object.fromEntries(values) };
    } finally {
      answers.delete(id);
      open.show({ approval: undefined });
    }
  };

  return (open) => {
    const inTurn = createQueue();
    return { decide: (request, signal) => inTurn(() => ask(open, request, signal)) };
  };
}
