import { type Approver, declined, type Verdict } from '../../agent/approval';
import { createQueue, untilAborted } from '../../base/waiting';
import { approvalIntentSchema } from '../../protocol/chat';
import type { Panel } from '../panel';

/** Asks with a card in the chat, one request at a time. It never takes the focus. */
export function createPanelApprover(panel: Panel): Approver {
  const inTurn = createQueue();
  const answers = new Map<string, (verdict: Verdict) => void>();
  panel.update({ approval: undefined });
  panel.handle(approvalIntentSchema, {
    approve: ({ id, choice, values }) => answers.get(id)?.({ approved: true, choice, values }),
    decline: ({ id, note }) => answers.get(id)?.(declined(note)),
  });

  return {
    decide: (request, signal) =>
      inTurn(async () => {
        const id = crypto.randomUUID();
        try {
          panel.update({ approval: { id, request } });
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
          panel.update({ approval: undefined });
        }
      }),
  };
}
