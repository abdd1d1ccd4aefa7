import type { ComponentChildren, VNode } from 'preact';
import { Icon } from './icon';

/** Fills a tab that has nothing to list. */
export function EmptyState({
  icon,
  title,
  children,
}: {
  icon: string;
  title: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="empty-state">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}
