import type { VNode } from 'preact';

export function ResourcesSection({ issueId }: { issueId: string }): VNode {
  return <section data-issue={issueId} />;
}

export function AutomaticResourcesOffer(): null {
  return null;
}
