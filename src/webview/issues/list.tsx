import type { VNode } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { Button, IconButton } from '../components/button';
import { EmptyState } from '../components/empty-state';
import { FailureNotice } from '../components/notice';
import { Placeholder } from '../components/placeholder';
import { send, useDraft, usePanel } from '../host';
import { AutomaticResourcesOffer } from '../resources/automatic-offer';
import { bestMatch, filterGroups, isPartial } from './filter';
import { IssueTree } from './tree';
import { UnsentWrites } from './unsent';

/** It stays mounted under the detail view, and so keeps its place. */
export function IssueList({ openId }: { openId: string | undefined }): VNode {
  const list = usePanel('issueList');
  const unsent = usePanel('unsent');
  const [filter, setFilter] = useDraft('issue filter');
  const groups = useMemo(() => filterGroups(list?.groups ?? [], filter), [list, filter]);
  const matches = groups.reduce((count, { rows }) => count + rows.length, 0);
  const isFiltering = filter.trim() !== '';
  const hasMore = list?.groups.some(isPartial) ?? false;
  useEffect(() => {
    if (hasMore) send({ type: 'showAllIssues' });
  }, [hasMore]);
  const field = useRef<HTMLInputElement>(null);
  const tree = useRef<HTMLDivElement>(null);

  function openBestMatch(): void {
    const best = bestMatch(list?.groups ?? [], filter);
    send(best ? { type: 'showIssue', id: best.id } : { type: 'searchIssues', text: filter });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (event.key === 'ArrowDown') tree.current?.focus();
    else if (event.key === 'Escape' && filter) setFilter('');
    else if (event.key === 'Enter' && isFiltering) openBestMatch();
    else return;
    event.preventDefault();
  }

  return (
    <div class="issue-list" hidden={openId !== undefined}>
      <div class="issue-toolbar">
        <input
          ref={field}
          class="field"
          type="text"
          aria-label="Filter issues"
          placeholder="Filter issues"
          spellcheck={false}
          data-focus-home={groups.length === 0 || undefined}
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <IconButton icon="list-tree" label="Group by" onClick={() => send({ type: 'groupIssues' })} />
        <IconButton icon="add" label="Create issue" onClick={() => send({ type: 'createIssue' })} />
      </div>
      <p class="visually-hidden" role="status">
        {isFiltering && `${matches} matching`}
      </p>
      <div class="issue-notices">
        <SyncFailure hasList={list !== undefined} />
        {!openId && <UnsentWrites writes={unsent.filter(({ status }) => status !== 'sending')} />}
        {list && <AutomaticResourcesOffer />}
      </div>
      {!list || (hasMore && isFiltering) ? (
        <Loading />
      ) : groups.length > 0 ? (
        <IssueTree
          treeRef={tree}
          groups={groups}
          grouping={list.grouping}
          filter={filter.trim()}
          onType={() => field.current?.focus()}
        />
      ) : (
        <NoIssues filter={filter.trim()} />
      )}
    </div>
  );
}

/** With a list to show, being offline or rate-limited is only a remark in the line below it. */
function SyncFailure({ hasList }: { hasList: boolean }): VNode | null {
  const { failure } = usePanel('issueSync');
  if (!failure || (hasList && ['offline', 'rate_limited'].includes(failure.kind))) return null;
  return <FailureNotice failure={failure} onRetry={() => send({ type: 'refreshIssues' })} />;
}

function Loading(): VNode | null {
  if (usePanel('issueSync').failure) return null;
  return <Placeholder label="Loading issues" lines={6} />;
}

function NoIssues({ filter }: { filter: string }): VNode {
  return (
    <EmptyState icon={filter ? 'search' : 'pass'} title={filter ? 'No match in your issues' : 'No open issues'}>
      {!filter && <p>Issues that are assigned to you show up here.</p>}
      <Button onClick={() => send({ type: 'searchIssues', text: filter })}>Search all of Linear</Button>
    </EmptyState>
  );
}
