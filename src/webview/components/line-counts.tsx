import type { VNode } from 'preact';

export function LineCounts({ added = 0, removed = 0 }: { added?: number; removed?: number }): VNode | null {
  if (added + removed === 0) return null;
  return (
    <span class="line-counts" title={`Lines added: ${added}, removed: ${removed}`}>
      {added > 0 && <span class="added">+{added}</span>} {removed > 0 && <span class="removed">-{removed}</span>}
    </span>
  );
}
