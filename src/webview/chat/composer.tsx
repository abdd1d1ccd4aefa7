import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { MAX_IMAGE_BYTES } from '../../protocol/limits';
import type { FailureInfo } from '../../protocol/panel';
import { Button, IconButton } from '../components/button';
import { Icon } from '../components/icon';
import { FailureNotice } from '../components/notice';
import { draftOf, send, setDraft, useDraft, usePanel, usePanelEvents } from '../host';
import { useMentionMenu } from './mentions';
import { Modes } from './modes';

const ATTACHMENT_ICONS = { selection: 'selection', image: 'file-media', text: 'link' };

const draftName = (chatId: string): string => `message/${chatId}`;
/** A first message is stored only once the user has answered for each MCP server, so until then a copy stays here. */
const copyName = (chatId: string): string => `first/${chatId}`;
const sentFromThisPage = new Set<string>();

/** Puts text in a chat's message box, before what has been typed there since. */
export function putBack(chatId: string, text: string): void {
  setDraft(copyName(chatId), '');
  setDraft(draftName(chatId), [text, draftOf(draftName(chatId))].filter(Boolean).join('\n'));
}

export function Composer(): VNode {
  const { id: chatId, isEmpty, running, model, effort, options, plan } = usePanel('chat');
  const modelName = [model.replace(/^claude-/, ''), effort].filter(Boolean).join(' · ');
  const attachments = usePanel('attachments');
  const [text, setText] = useDraft(draftName(chatId));
  const [caret, setCaret] = useState(0);
  const [refusal, setRefusal] = useState<FailureInfo>();
  const sendFailure = usePanel('sendFailure');
  const failure = refusal ?? sendFailure;
  const box = useRef<HTMLTextAreaElement>(null);
  const canSend = text.trim() !== '' || attachments.some(({ kind }) => kind === 'image');

  function read(): void {
    setText(box.current?.value ?? '');
    setCaret(box.current?.selectionStart ?? 0);
  }

  const menu = useMentionMenu(text.slice(0, caret), (length, mention) => {
    box.current?.setRangeText(mention, caret - length, caret, 'end');
    read();
  });

  usePanelEvents(({ type }) => type === 'focusMessage' && box.current?.focus());

  useLayoutEffect(() => {
    const copy = draftOf(copyName(chatId));
    if (copy && !isEmpty) setDraft(copyName(chatId), '');
    else if (copy && !sentFromThisPage.has(chatId)) putBack(chatId, copy);
  }, [chatId, isEmpty]);

  function submit(): void {
    if (!canSend) return;
    sentFromThisPage.add(chatId);
    if (isEmpty) setDraft(copyName(chatId), text);
    send({ type: 'send', text });
    setText('');
    setRefusal(undefined);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (menu.onKeyDown(event)) {
      event.preventDefault();
    } else if (event.key === 'Enter' && !event.shiftKey) {
      event.preventDefault();
      submit();
    } else if (event.key === 'Escape' && running) {
      send({ type: 'stop' });
    }
  }

  function onPaste(event: ClipboardEvent): void {
    // Spreadsheets and word processors put a picture of the text beside the text.
    if (event.clipboardData?.getData('text/plain')) return;
    for (const file of event.clipboardData?.files ?? []) {
      event.preventDefault();
      if (file.size <= MAX_IMAGE_BYTES) attachImage(file, chatId);
      else setRefusal({ kind: 'too_long', message: `${file.name} is past the limit of 20 MB for an image.` });
    }
  }

  return (
    <>
      {failure && <FailureNotice failure={failure} />}
      <div class="composer">
        {menu.list}
        {attachments.length > 0 && (
          <div class="chips">
            {attachments.map(({ id, label, kind }) => (
              <span key={id} class="chip" title={label}>
                <Icon name={ATTACHMENT_ICONS[kind]} />
                <span class="truncate">{label}</span>
                <IconButton icon="close" label={`Remove ${label}`} onClick={() => send({ type: 'detach', id })} />
              </span>
            ))}
          </div>
        )}
        <textarea
          ref={box}
          data-focus-home
          aria-label="Message"
          aria-autocomplete="list"
          aria-controls={menu.list && 'mentions'}
          aria-activedescendant={menu.activeId}
          placeholder={
            running ? 'Add to the task' : options ? 'Your answer' : plan ? 'Ask for another plan' : 'Message'
          }
          value={text}
          onInput={read}
          onClick={read}
          onKeyUp={(event) => event.key.startsWith('Arrow') && read()}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
        />
        <div class="composer-bar">
          <Modes />
          <div class={effort ? 'composer-send with-effort' : 'composer-send'}>
            <button
              class="model truncate"
              title={`Select model and effort: ${modelName}`}
              onClick={() => send({ type: 'selectModel' })}
            >
              {modelName}
            </button>
            {running && <Button onClick={() => send({ type: 'stop' })}>Stop</Button>}
            {(canSend || !running) && <IconButton icon="arrow-up" label="Send" disabled={!canSend} onClick={submit} />}
          </div>
        </div>
      </div>
    </>
  );
}

function attachImage(file: File, chatId: string): void {
  const reader = new FileReader();
  reader.onload = () => {
    const address = reader.result as string;
    send({ type: 'attachImage', name: file.name, base64: address.slice(address.indexOf(',') + 1) }, chatId);
  };
  reader.readAsDataURL(file);
}
