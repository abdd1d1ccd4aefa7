import type { VNode } from 'preact';
import type { PostView } from '../../protocol/resources';
import { Icon } from '../components/icon';

const STATUSES = {
  posting: { icon: 'loading', text: 'Posting…' },
  posted: { icon: 'check', text: 'Posted.' },
  outdated: { icon: 'info', text: 'The comment has other links. Post again to update it.' },
  teammate: { icon: 'info', text: 'has already posted resources, and only they can update them.' },
};

/** A comment that is waiting to be sent, or was refused, shows among the comments. */
export function PostStatus({ post }: { post: PostView }): VNode {
  const { icon, text } = STATUSES[post.status];
  return (
    <p class="resources-status" role="status">
      <Icon name={icon} spin={post.status === 'posting'} />
      <span>
        {post.status === 'teammate' && `${post.author} `}
        {text} {'url' in post && /^https?:/.test(post.url) && <a href={post.url}>View comment</a>}
      </span>
    </p>
  );
}
