import { type ComponentChildren, Fragment, type VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Item } from '../../protocol/chat';
import { Button } from '../components/button';

/** Items come in blocks, since the browser can skip a block that is off screen as a whole. */
const BLOCK_ITEMS = 10;

interface ItemsProps {
  items: Item[];
  /** The position of the first item in the whole transcript. */
  first: number;
  draw: (item: Item, index: number) => ComponentChildren;
  onShowEarlier: () => void;
  /** What the agent is doing now. It comes before the messages that it has yet to read. */
  children: ComponentChildren;
}

/** The newest part of a transcript. */
export function Items({ items, first, draw, onShowEarlier, children }: ItemsProps): VNode {
  const log = useRef<HTMLDivElement>(null);
  // The browser holds the reader's place by itself, except at the very top, where the button is.
  const place = useRef<Element | null | undefined>(undefined);
  useLayoutEffect(() => {
    place.current?.scrollIntoView();
    place.current = undefined;
  }, [first]);

  function showEarlier(): void {
    place.current = log.current?.firstElementChild;
    onShowEarlier();
  }

  const blocks = new Map<number, VNode[]>();
  const waiting: VNode[] = [];
  for (const [index, item] of items.entries()) {
    const row = <Fragment key={first + index}>{draw(item, index)}</Fragment>;
    const block = Math.floor((first + index) / BLOCK_ITEMS);
    if (item.kind === 'message' && item.waiting) waiting.push(row);
    else blocks.set(block, [...(blocks.get(block) ?? []), row]);
  }

  return (
    <div class="items">
      {first > 0 && (
        <Button kind="link" onClick={showEarlier}>
          Show earlier messages
        </Button>
      )}
      <div role="log" ref={log}>
        {[...blocks].map(([block, rows]) => (
          <div key={block} class="items block">
            {rows}
          </div>
        ))}
      </div>
      {children}
      {waiting}
    </div>
  );
}
