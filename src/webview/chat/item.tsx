import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Item } from '../../protocol/chat';
import { Icon } from '../components/icon';
import { LineCounts } from '../components/line-counts';
import { Markdown } from '../components/markdown';
import { send } from '../host';

type ItemOf<Kind extends Item['kind']> = Extract<Item, { kind: Kind }> & { linkFiles?: boolean };

export function ItemView({ item, linkFiles }: { item: Exclude<Item, { kind: 'end' }>; linkFiles: boolean }): VNode {
  switch (item.kind) {
    case 'message':
      return <UserMessage {...item} />;
    case 'text':
      return <Answer {...item} linkFiles={linkFiles} />;
    case 'thinking':
      return <Thought text={item.text} />;
    case 'tool':
      return <ToolCall {...item} linkFiles={linkFiles} />;
    case 'notice':
      return (
        <p class="step notice-line">
          <Icon name="info" />
          <span>{item.text}</span>
        </p>
      );
  }
}

function UserMessage({ text, attachments, images, waiting }: ItemOf<'message'>): VNode {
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

const STATUS_ICONS = { running: 'circle-small', done: 'check', error: 'close', skipped: 'circle-slash' };
const FAILURE_LINES = 6;

function ToolCall({ line, status, output, images, linkFiles }: ItemOf<'tool'>): VNode {
  const [isOpen, setOpen] = useState(false);
  const { verb, subject, isFile, isCommand, remark, added, removed } = line;

  const Verb = output ? 'button' : 'span';

  function openFile(event: MouseEvent): void {
    event.preventDefault();
    event.stopPropagation();
    send({ type: 'openReference', reference: subject ?? '' });
  }

  return (
    <div class={`call ${status}`}>
      <div class="step" onClick={() => setOpen(!isOpen)}>
        <Verb class="call-toggle" aria-expanded={output ? isOpen : undefined}>
          <Icon
            name={isOpen ? 'chevron-down' : STATUS_ICONS[status]}
            label={status === 'error' ? 'Failed' : undefined}
          />
          {verb}
        </Verb>{' '}
        {linkFiles && isFile && status === 'done' ? (
          <a class="subject truncate" href="#" title={`Open ${String(subject)}`} onClick={openFile}>
            {subject}
          </a>
        ) : (
          <span class={isCommand ? 'subject truncate command' : 'subject truncate'} title={subject}>
            {subject}
          </span>
        )}{' '}
        <LineCounts added={added} removed={removed} />{' '}
        {remark && (
          <span class="remark truncate" title={remark}>
            {remark}
          </span>
        )}
      </div>
      {isOpen && output && (
        <pre class="call-detail output" tabIndex={0}>
          {output}
        </pre>
      )}
      {!isOpen && isCommand && status === 'error' && (
        <pre class="call-detail output" tabIndex={0}>
          {output.split('\n').filter(Boolean).slice(-FAILURE_LINES).join('\n')}
        </pre>
      )}
      <Images images={images} alt={`Image from: ${verb} ${subject ?? ''}`} />
    </div>
  );
}

function Images({ images, alt }: { images: string[]; alt: string }): VNode | null {
  if (images.length === 0) return null;
  return (
    <div class="images">
      {images.map((source) => (
        <img src={source} alt={alt} />
      ))}
    </div>
  );
}
