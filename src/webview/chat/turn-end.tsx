import type { VNode } from 'preact';
import type { Item } from '../../protocol/chat';
import { Button } from '../components/button';
import { Cost } from '../components/cost';
import { FailureNotice, Notice } from '../components/notice';
import { send } from '../host';

type End = Extract<Item, { kind: 'end' }>;

const PAUSES: Partial<Record<End['reason'], string>> = {
  interrupted: 'This turn was cut short when the window closed.',
  step_limit: 'Paused at the step limit for one turn.',
  money_limit: 'Paused at the spending limit for one turn.',
  token_limit: 'Paused at the token limit for one turn, since this model’s price is unknown.',
  search_limit: 'Paused, since the web search kept going.',
  repeating: 'Paused, since the agent kept making a call that fails.',
  truncated: 'The reply reached the model’s output limit.',
  empty: 'The model ended without saying anything.',
};

const UNDONE: Partial<Record<End['undo'], string>> = { done: 'Changes undone', partly: 'Partly undone' };

const goOn = (): void => send({ type: 'continue' });

/** Why a turn ended, what it cost, and what became of its changes. */
export function TurnEnd({ end, canGoOn }: { end: End; canGoOn: boolean }): VNode {
  const { turn, spend, accepted, rejected, undo } = end;
  const facts = [
    end.reason === 'stopped' && 'Stopped',
    accepted > 0 && (UNDONE[undo] ?? `${accepted} accepted`),
    rejected > 0 && `${rejected} rejected`,
  ].filter(Boolean);

  return (
    <div class="turn-end">
      <Outcome end={end} canGoOn={canGoOn} />
      <div class="turn-facts">
        {facts.length > 0 && <span class="muted">{facts.join(' · ')}</span>}
        {(undo === 'possible' || undo === 'partly') && (
          <Button kind="link" icon="discard" onClick={() => send({ type: 'undo', turn })}>
            Undo changes
          </Button>
        )}
        {spend.input + spend.output > 0 && <Cost spend={spend} withTokens />}
      </div>
    </div>
  );
}

function Outcome({ end: { reason, failure, detail }, canGoOn }: { end: End; canGoOn: boolean }): VNode | null {
  if (reason === 'refused') {
    return <Notice tone="warning">The model declined this request. {detail} Reword it, or start a new chat.</Notice>;
  }
  const message = failure?.message ?? PAUSES[reason];
  if (message === undefined) return null;
  if (!canGoOn) return <p class="muted small">{message}</p>;
  if (failure) return <FailureNotice failure={failure} onRetry={goOn} />;
  return (
    <Notice
      tone="info"
      actions={
        <Button kind="primary" onClick={goOn}>
          Continue
        </Button>
      }
    >
      {message}
    </Notice>
  );
}
