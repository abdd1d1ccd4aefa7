import type { VNode } from 'preact';
import { Icon } from '../components/icon';
import { send, usePanel } from '../host';

/** How the chat treats edits. While it plans there are none to accept, so the two switches trade their room. */
export function Modes(): VNode {
  const { acceptEdits, planFirst } = usePanel('chat');
  return (
    <>
      <button
        class="toggle plan-first"
        role="switch"
        aria-checked={planFirst}
        aria-label="Plan first"
        title="Plan first: nothing changes until you have approved the agent’s plan."
        onClick={() => send({ type: 'setPlanFirst', on: !planFirst })}
      >
        <Icon name="checklist" />
        {planFirst && !acceptEdits && 'Plan first'}
      </button>
      {(acceptEdits || !planFirst) && (
        <button
          class="toggle"
          role="switch"
          aria-checked={acceptEdits}
          title="Write edits as they come, in this chat. Files that can make code run still wait for review."
          onClick={() => send({ type: 'setAcceptEdits', on: !acceptEdits })}
        >
          <span class="toggle-track" />
          Auto-accept
        </button>
      )}
    </>
  );
}
