import type { VNode } from 'preact';
import type { IssueRow, StateView } from '../../protocol/issues';

export function StateMark({ state }: { state: StateView }): VNode {
  return (
    <i
      class={`state-mark codicon codicon-${state.icon}`}
      data-type={state.type}
      title={state.name}
      aria-hidden="true"
    />
  );
}

const URGENT =
  'M3 1h8a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H3a2 2 0 0 1-2-2V3a2 2 0 0 1 2-2m3.1 2.5.2 4.6h1.4l.2-4.6zm0 5.6v1.6h1.8V9.1z';
const NONE = 'M1 6.5h3v1H1zm4.5 0h3v1h-3zm4.5 0h3v1h-3z';

/** Linear's signal bars, for which there is no codicon. */
export function PriorityMark({ priority: { level, name } }: Pick<IssueRow, 'priority'>): VNode {
  return (
    <span class="priority-mark" data-level={level} title={name} aria-hidden="true">
      <svg viewBox="0 0 14 14">
        {level < 2 ? (
          <path d={level === 1 ? URGENT : NONE} fill-rule="evenodd" />
        ) : (
          [0, 1, 2].map((bar) => (
            <rect
              key={bar}
              x={1 + bar * 4.5}
              y={8 - bar * 3}
              width={3}
              height={4 + bar * 3}
              rx={1}
              opacity={bar <= 4 - level ? 1 : 0.3}
            />
          ))
        )}
      </svg>
    </span>
  );
}

export function Labels({ labels }: Pick<IssueRow, 'labels'>): VNode {
  return (
    <>
      {labels.map(({ name, color }) => (
        <span key={name} class="issue-label">
          <span class="dot" style={{ backgroundColor: color }} />
          <span class="truncate">{name}</span>
        </span>
      ))}
    </>
  );
}
