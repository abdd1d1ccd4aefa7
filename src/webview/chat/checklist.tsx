import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { PlanStep } from '../../protocol/chat';
import { Icon } from '../components/icon';

const MARKS = {
  done: { name: 'pass', label: 'Done' },
  doing: { name: 'arrow-circle-right', label: 'Doing' },
  pending: { name: 'circle-large', label: 'To do' },
};

/** The agent's plan. One that a later plan replaced is a single line, until it is opened. */
export function Checklist({ steps, isLatest }: { steps: PlanStep[]; isLatest: boolean }): VNode {
  const [chosen, setChosen] = useState<boolean>();
  const isOpen = chosen ?? isLatest;
  const done = steps.filter(({ status }) => status === 'done').length;
  return (
    <div class="call">
      <button class="step" aria-expanded={isOpen} onClick={() => setChosen(!isOpen)}>
        <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
        <span class="truncate">
          Plan: {done} of {steps.length} done
        </span>
      </button>
      {isOpen && (
        <ol class="checklist" aria-label="Plan">
          {steps.map(({ text, status }) => (
            <li class={status}>
              <Icon {...MARKS[status]} />
              <span>{text}</span>
            </li>
          ))}
        </ol>
      )}
    </div>
  );
}
