import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { send, usePanel } from '../host';
import { type MarkdownOptions, renderMarkdown } from './render-markdown';

type MarkdownProps = { text: string } & Omit<MarkdownOptions, 'linearWorkspace'>;

export function Markdown({ text, images, linkFiles, isLinear }: MarkdownProps): VNode {
  const root = useRef<HTMLDivElement>(null);
  const linearWorkspace = usePanel('linearWorkspace');
  useLayoutEffect(
    () => root.current?.replaceChildren(renderMarkdown(text, { images, linkFiles, isLinear, linearWorkspace })),
    [text, images, linkFiles, isLinear, linearWorkspace],
  );
  return <div class="markdown" ref={root} onClick={openLink} />;
}

/** Opens a file or an issue. The editor opens web links by itself. */
function openLink(event: MouseEvent): void {
  const { reference, issue } = (event.target instanceof Element ? event.target.closest('a')?.dataset : undefined) ?? {};
  if (reference !== undefined) send({ type: 'openReference', reference });
  else if (issue !== undefined) send({ type: 'showLinkedIssue', identifier: issue });
  else return;
  event.preventDefault();
  event.stopPropagation();
}
