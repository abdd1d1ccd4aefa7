import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Item } from '../../protocol/chat';
import { IconButton } from '../components/button';
import { Icon } from '../components/icon';
import { Images } from '../components/images';
import { Markdown } from '../components/markdown';
import { Checklist } from './checklist';
import { ToolCall } from './tool-call';

type ItemOf<Kind extends Item['kind']> = Extract<Item, { kind: Kind }> & { linkFiles?: boolean };

interface ItemProps {
  item: Exclude<Item, { kind: 'end' }>;
  linkFiles: boolean;
  onRewind?: (turn: number) => void;
}

export function ItemView({ item, linkFiles, onRewind }: ItemProps): VNode {
  switch (item.kind) {
    case 'message':
      return <UserMessage {...item} onRewind={onRewind} />;
    case 'text':
      return <Answer {...item} linkFiles={linkFiles} />;
    case 'thinking':
      return <Thought text={item.text} />;
    case 'tool':
      return <ToolCall {...item} linkFiles={linkFiles} />;
    case 'plan':
      return <Checklist {...item} />;
    case 'question':
      return <Answer kind="text" text={item.text} sources={[]} linkFiles={linkFiles} />;
    case 'notice':
      return (
        <p class="step status-line">
          <Icon name="info" />
          <span>{item.text}</span>
        </p>
      );
  }
}

function UserMessage({
  text,
  attachments,
  images,
  waiting,
  turn,
  onRewind,
}: ItemOf<'message'> & Pick<ItemProps, 'onRewind'>): VNode {
  return (
    <div class={waiting ? 'message waiting' : 'message'}>
      <span class="visually-hidden">You: </span>
      {text && <p>{text}</p>}
      <Images images={images} alt="Attached image" />
      {attachments.length > 0 && (
        <div class="chips">
          {attachments.map((label) => (
            <span class="chip" title={label}>
              <span class="truncate">{label}</span>
            </span>
          ))}
        </div>
      )}
      {waiting && <p class="muted small">Will be read at the next step</p>}
      {onRewind && turn !== undefined && (
        <span class="row-actions">
          <IconButton icon="discard" label="Go back to here" onClick={() => onRewind(turn)} />
        </span>
      )}
    </div>
  );
}

function Answer({ text, sources, linkFiles }: ItemOf<'text'>): VNode {
  const links = sources.filter(({ url }) => /^https?:\/\//i.test(url));
  return (
    <div class="answer">
      <Markdown text={text} linkFiles={linkFiles} />
      {links.length > 0 && (
        <ul class="sources" aria-label="Sources">
          {links.map(({ url, title }) => (
            <li class="step">
              <Icon name="globe" />
              <a class="truncate" href={url} title={url}>
                {title}
              </a>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

function Thought({ text }: { text: string }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <div class="call">
      <button class="step" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
        <span class="truncate">{isOpen ? 'Thinking' : text.trim().split('\n', 1)[0]?.replaceAll('**', '')}</span>
      </button>
      {isOpen && (
        <div class="call-detail muted">
          <Markdown text={text} />
        </div>
      )}
    </div>
  );
}
