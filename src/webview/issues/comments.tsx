import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Comment, Unsent } from '../../protocol/issues';
import { Button } from '../components/button';
import { Markdown } from '../components/markdown';
import { Ago } from '../components/time';
import { send, useDraft, usePanel } from '../host';
import { UnsentNotice } from './unsent';

const SHOWN_AT_FIRST = 20;

interface CommentsProps {
  issueId: string;
  comments: Comment[];
  unsent: Unsent[];
}

export function Comments({ issueId, comments, unsent }: CommentsProps): VNode {
  const images = usePanel('issueImages');
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? comments : comments.slice(-SHOWN_AT_FIRST);
  const ids = new Set(shown.map(({ id }) => id));
  const isReply = ({ parentId }: Comment): boolean => parentId !== null && ids.has(parentId);
  const threaded = shown
    .filter((comment) => !isReply(comment))
    .flatMap((first) => [first, ...shown.filter(({ parentId }) => parentId === first.id)]);

  return (
    <section class="issue-section comments" aria-label="Comments">
      <h3>Comments {comments.length > 0 && <span class="count">{comments.length}</span>}</h3>
      {shown.length < comments.length && (
        <Button kind="link" onClick={() => setShowsAll(true)}>
          Show {comments.length - shown.length} older
        </Button>
      )}
      {threaded.map((comment) => (
        <div key={comment.id} class={isReply(comment) ? 'comment reply' : 'comment'}>
          <p class="byline">
            <b class="truncate">{comment.author}</b> <Ago at={Date.parse(comment.createdAt)} />
          </p>
          <Markdown text={comment.body} images={images} isLinear />
        </div>
      ))}
      {unsent
        .filter(({ id }) => !ids.has(id))
        .map((write) => (
          <div key={write.id} class="comment">
            <p class="byline">
              <b>You</b> <span role="status">{write.status === 'sending' ? 'sending…' : 'not sent yet'}</span>
            </p>
            <Markdown text={write.text ?? ''} images={images} isLinear />
            {write.status !== 'sending' && <UnsentNotice write={write} />}
          </div>
        ))}
      <CommentBox issueId={issueId} comments={comments} unsent={unsent} />
    </section>
  );
}

function CommentBox({ issueId, comments, unsent }: CommentsProps): VNode {
  const [draft, setDraft] = useDraft(`comment ${issueId}`);
  const [posted, setPosted] = useState<{ body: string; known: Set<string> }>();
  const body = draft.trim();

  // The text leaves the box only once the host shows that it has it, perhaps with a secret redacted.
  useLayoutEffect(() => {
    if (!posted) return;
    const isSaved =
      unsent.some(({ id, text }) => text === posted.body || !posted.known.has(id)) ||
      comments.some(({ id, isMine }) => isMine && !posted.known.has(id));
    if (!isSaved) return;
    if (body === posted.body) setDraft('');
    setPosted(undefined);
  });

  function post(): void {
    if (!body) return;
    setPosted({ body, known: new Set([...comments, ...unsent].map(({ id }) => id)) });
    send({ type: 'postComment', id: issueId, body });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    post();
  }

  return (
    <div class="comment-box">
      <textarea
        class="field"
        aria-label="Add a comment"
        placeholder="Add a comment"
        data-focus-home
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <Button
        kind={body ? 'primary' : 'secondary'}
        title={navigator.userAgent.includes('Mac') ? '⌘Enter' : 'Ctrl+Enter'}
        disabled={!body}
        onClick={post}
      >
        Comment
      </Button>
    </div>
  );
}
