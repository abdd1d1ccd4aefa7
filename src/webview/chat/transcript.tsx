import type { RefObject, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { Item } from '../../protocol/chat';
import { Button } from '../components/button';
import { send, usePanel } from '../host';
import { ItemView } from './item';
import { LiveReply } from './live-reply';
import { TurnEnd } from './turn-end';

const NEAR_END_PX = 24;

export function Transcript(): VNode {
  const { first, items } = usePanel('transcript');
  const { running, elsewhere } = usePanel('chat');
  const scroller = useRef<HTMLDivElement>(null);
  useFollowEnd(scroller, items.filter(({ kind }) => kind === 'message').at(-1));

  const latestEnd = items.findLastIndex(({ kind }) => kind === 'end');
  const rows = items.map((item, index) => (
    <Row key={first + index} item={item} canGoOn={index === latestEnd && !running && !elsewhere} />
  ));
  const firstWaiting = items.findIndex((item) => item.kind === 'message' && item.waiting);
  const settled = firstWaiting < 0 ? items.length : firstWaiting;

  return (
    <div class="transcript" ref={scroller} tabIndex={0} role="region" aria-label="Conversation">
      <div class="items">
        {first > 0 && (
          <Button kind="link" onClick={() => send({ type: 'showEarlier' })}>
            Show earlier messages
          </Button>
        )}
        <div class="items" role="log">
          {rows.slice(0, settled)}
        </div>
        <LiveReply />
        {rows.slice(settled)}
      </div>
    </div>
  );
}

/** An item that has not changed is not rendered again. */
function Row({ item, canGoOn }: { item: Item; canGoOn: boolean }): VNode {
  return useMemo(
    () => (item.kind === 'end' ? <TurnEnd end={item} canGoOn={canGoOn} /> : <ItemView item={item} />),
    [item, canGoOn],
  );
}

/** Stays at the end while it grows, unless the user has scrolled up. Sending a message goes back there. */
function useFollowEnd(scroller: RefObject<HTMLElement | null>, latestMessage: Item | undefined): void {
  const isFollowing = useRef(true);
  useLayoutEffect(() => void (isFollowing.current = true), [latestMessage]);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return undefined;
    let previousTop = element.scrollTop;
    element.onscroll = () => {
      const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight < NEAR_END_PX;
      if (isAtEnd || element.scrollTop < previousTop) isFollowing.current = isAtEnd;
      previousTop = element.scrollTop;
    };
    const observer = new ResizeObserver(() => {
      if (isFollowing.current) element.scrollTop = element.scrollHeight;
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, [scroller]);
}
