import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { send } from '../host';
import { type MarkdownOptions, renderMarkdown } from './render-markdown';

export function Markdown({ text, images, linkFiles }: { text: string } & MarkdownOptions): VNode {
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => root.current?.replaceChildren(renderMarkdown(text, { images, linkFiles })),
    [text, images, linkFiles],
  );
  return <div class="markdown" ref={root} onClick={openFileLink} />;
}

/** The editor opens web links by itself. */
function openFileLink(event: MouseEvent): void {
  const reference = event.target instanceof Element ? event.target.closest('a')?.dataset.reference : undefined;
  if (reference === undefined) return;
  event.preventDefault();
  event.stopPropagation();
  send({ type: 'openReference', reference });
}
