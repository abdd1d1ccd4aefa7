import type { VNode } from 'preact';

/** Grey lines in place of what is still loading. */
export function Placeholder({ label, lines = 3 }: { label: string; lines?: number }): VNode {
  return (
    <div class="placeholder" role="status" aria-label={label}>
      {Array.from({ length: lines }, (_, line) => (
        <div key={line} />
      ))}
    </div>
  );
}
