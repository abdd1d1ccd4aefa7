import type { ComponentChildren, VNode } from 'preact';

/** Takes the place of a tab's usual content, until Escape or its own way back. */
export function Page({ onClose, children }: { onClose: () => void; children: ComponentChildren }): VNode {
  return (
    <div class="page" onKeyDown={(event) => event.key === 'Escape' && !event.isComposing && onClose()}>
      {children}
    </div>
  );
}
