import type { VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { Item } from '../../protocol/chat';
import { useFollowEnd } from '../components/follow-end';
import { send, usePanel } from '../host';
import { ItemView } from './item';
import { Items } from './items';
import { LiveReply } from './live-reply';
import { TurnEnd } from './turn-end';
import { YourTurn } from './your-turn';

const rewind = (turn: number): void => send({ type: 'rewind', turn });

export function Transcript(): VNode {
  const { first, items } = usePanel('transcript');
  const { running, elsewhere } = usePanel('chat');
  const scroller = useRef<HTMLDivElement>(null);
  useFollowEnd(scroller, items.filter(({ kind }) => kind === 'message').at(-1) ?? true);

  const latestEnd = items.findLastIndex(({ kind }) => kind === 'end');

  return (
    <div class="transcript" ref={scroller} tabIndex={0} role="region" aria-label="Conversation">
      <Items
        items={items}
        first={first}
        draw={(item, index) => <Row item={item} canGoOn={index === latestEnd && !running && !elsewhere} />}
        onShowEarlier={() => send({ type: 'showEarlier' })}
      >
        <Activity />
      </Items>
    </div>
  );
}

function Activity(): VNode | null {
  const live = usePanel('live');
  const isAsking = usePanel('approval') !== undefined;
  return live ? <LiveReply live={live} isAsking={isAsking} /> : <YourTurn />;
}

/** An item that has not changed is not rendered again. */
function Row({ item, canGoOn }: { item: Item; canGoOn: boolean }): VNode {
  return useMemo(
    () =>
      item.kind === 'end' ? (
        <TurnEnd end={item} canGoOn={canGoOn} />
      ) : (
        <ItemView item={item} linkFiles onRewind={rewind} />
      ),
    [item, canGoOn],
  );
}
