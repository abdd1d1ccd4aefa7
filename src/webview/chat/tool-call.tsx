import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Item } from '../../protocol/chat';
import { CANNOT_START } from '../../protocol/fixes';
import { Icon } from '../components/icon';
import { Images } from '../components/images';
import { LineCounts } from '../components/line-counts';
import { CheckSetupLink } from '../components/notice';
import { send } from '../host';

type CallProps = Extract<Item, { kind: 'tool' }> & { linkFiles: boolean };

const STATUS_ICONS = { running: 'circle-small', done: 'check', error: 'close', skipped: 'circle-slash' };
const FAILURE_LINES = 6;

export function ToolCall({ line, status, output, images, linkFiles }: CallProps): VNode {
  const [isOpen, setOpen] = useState(false);
  const { verb, subject, isFile, isCommand, remark, added, removed } = line;
  const excerpt = isCommand && status === 'error' && lastLines(output, remark);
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
          <a class="subject truncate path" href="#" title={`Open ${String(subject)}`} onClick={openFile}>
            <bdi dir="ltr">{subject}</bdi>
          </a>
        ) : (
          subject && (
            <span class={isCommand ? 'subject truncate command' : 'subject truncate'} title={subject}>
              {subject}
            </span>
          )
        )}{' '}
        <LineCounts added={added} removed={removed} />{' '}
        {remark && (
          <span class="remark truncate" title={remark}>
            {remark}
          </span>
        )}
      </div>
      {isOpen && output && (
        <pre class={isCommand ? 'call-detail output unwrapped' : 'call-detail output'} tabIndex={0}>
          {output}
        </pre>
      )}
      {!isOpen && excerpt && (
        <pre class="call-detail output unwrapped" tabIndex={0}>
          {excerpt}
        </pre>
      )}
      {status === 'error' && remark === CANNOT_START && (
        <p class="call-detail">
          <CheckSetupLink />
        </p>
      )}
      <Images images={images} alt={`Image from: ${verb} ${subject ?? ''}`} />
    </div>
  );
}

/** The end of a command's output, less the line that repeats the remark. */
function lastLines(output: string, remark = ''): string {
  const lines = output.split('\n').filter((line) => line.trim() !== '' && line !== `[${remark}]`);
  return lines.slice(-FAILURE_LINES).join('\n');
}
