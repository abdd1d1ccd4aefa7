import type { RefObject, VNode } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { IssueGroup, IssueRow } from '../../protocol/issues';
import { IssueChatMark } from '../chat/status';
import { Icon } from '../components/icon';
import { PullMark } from '../github/pull-request';
import { send, useDraft, usePanel } from '../host';
import { isPartial } from './filter';
import { useLinesInView } from './lines-in-view';
import { Labels, PriorityMark, StateMark } from './marks';

const LINE_HEIGHT = 24;

interface Line {
  key: string;
  group: IssueGroup;
  groupKey: string;
  /** Undefined on a group's heading. */
  row?: IssueRow;
  position: number;
  siblings: number;
}

interface TreeProps {
  treeRef: RefObject<HTMLDivElement | null>;
  groups: IssueGroup[];
  grouping: string;
  filter: string;
  /** The user has begun to type. */
  onType: () => void;
}

export function IssueTree({ treeRef, groups, grouping, filter, onType }: TreeProps): VNode {
  const branchIssueId = usePanel('branchIssueId');
  const [savedFolds, saveFolds] = useDraft('folded groups');
  const [activeKey, setActiveKey] = useState<string>();
  const { isInView, scrolledTo } = useLinesInView(LINE_HEIGHT);
  // A filter shows its matches wherever they are.
  const folded = useMemo(() => new Set(filter ? [] : savedFolds.split('\n')), [filter, savedFolds]);
  const lines = useMemo(() => linesOf(groups, grouping, folded), [groups, grouping, folded]);
  const found = lines.findIndex(({ key }) => key === activeKey);
  const active = found >= 0 ? found : Math.min(1, lines.length - 1);

  useLayoutEffect(() => {
    treeRef.current?.scrollTo(0, 0);
    scrolledTo(0);
    setActiveKey(undefined);
  }, [treeRef, scrolledTo, filter, grouping]);

  function moveTo(index: number): void {
    const target = Math.max(0, Math.min(lines.length - 1, index));
    const tree = treeRef.current;
    setActiveKey(lines[target]?.key);
    if (!tree) return;
    const top = target * LINE_HEIGHT;
    tree.scrollTop = Math.min(top, Math.max(tree.scrollTop, top + LINE_HEIGHT - tree.clientHeight));
  }

  function activate({ key, row, groupKey }: Line): void {
    setActiveKey(key);
    if (row) return send({ type: 'showIssue', id: row.id });
    if (filter) return;
    const others = [...folded].filter((other) => other && other !== groupKey);
    saveFolds((folded.has(groupKey) ? others : [...others, groupKey]).join('\n'));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const line = lines[active];
    if (!line || event.ctrlKey || event.metaKey || event.altKey) return;
    const page = Math.floor((treeRef.current?.clientHeight ?? 0) / LINE_HEIGHT);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity };
    const step = (steps as Partial<Record<string, number>>)[event.key];
    const isFolded = !line.row && folded.has(line.groupKey);
    if (step !== undefined) moveTo(active + step);
    else if (event.key === 'Enter' || event.key === ' ') activate(line);
    else if (event.key === 'ArrowLeft' && line.row) moveTo(active - line.position);
    else if (event.key === (isFolded ? 'ArrowRight' : 'ArrowLeft')) activate(line);
    else if (event.key === 'ArrowRight' && !line.row) moveTo(active + 1);
    else return event.key.length === 1 ? onType() : undefined;
    event.preventDefault();
  }

  // The active line is always there, since a screen reader is pointed at it.
  const isDrawn = (index: number): boolean => index === active || isInView(index);
  return (
    <div
      ref={treeRef}
      class="issue-tree"
      role="tree"
      aria-label="My issues"
      aria-busy={groups.some(isPartial)}
      aria-activedescendant={`issue-line-${active}`}
      tabIndex={0}
      data-focus-home
      onKeyDown={onKeyDown}
      onScroll={(event) => scrolledTo(event.currentTarget.scrollTop)}
    >
      <div role="none" style={{ height: `${lines.length * LINE_HEIGHT}px` }}>
        {lines.flatMap((line, index) => {
          if (!isDrawn(index)) return [];
          const { row, group } = line;
          const isCurrent = row !== undefined && row.id === branchIssueId;
          return (
            <div
              key={line.key}
              id={`issue-line-${index}`}
              class={row ? 'issue-line' : 'issue-line heading'}
              style={{ top: `${index * LINE_HEIGHT}px`, height: `${LINE_HEIGHT}px` }}
              role="treeitem"
              aria-level={row ? 2 : 1}
              aria-posinset={line.position}
              aria-setsize={line.siblings}
              aria-expanded={row ? undefined : !folded.has(line.groupKey)}
              aria-selected={index === active}
              onClick={() => activate(line)}
            >
              {row ? (
                <RowContent row={row} isCurrent={isCurrent} showProject={grouping !== 'project'} />
              ) : (
                <>
                  <Icon name={folded.has(line.groupKey) ? 'chevron-right' : 'chevron-down'} />
                  <span class="truncate">{group.name}</span> <span class="count">{group.count}</span>
                </>
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
}

function linesOf(groups: IssueGroup[], grouping: string, folded: Set<string>): Line[] {
  return groups.flatMap((group, index) => {
    const groupKey = `${grouping} ${group.key}`;
    const rows = folded.has(groupKey) ? [] : group.rows;
    return [
      { key: groupKey, group, groupKey, position: index + 1, siblings: groups.length },
      ...rows.map((row, at) => ({ key: row.id, group, groupKey, row, position: at + 1, siblings: group.count })),
    ];
  });
}

function RowContent({
  row,
  isCurrent,
  showProject,
}: {
  row: IssueRow;
  isCurrent: boolean;
  showProject: boolean;
}): VNode {
  return (
    <>
      <StateMark state={row.state} />
      <span class="identifier">{row.identifier}</span>{' '}
      <span class="truncate title" title={row.title}>
        {row.title}
      </span>
      <IssueChatMark issueId={row.id} />
      <PullMark issueId={row.id} />
      {isCurrent && <Icon name="git-branch" label="Current branch" />}
      <span class="when-wide">
        <Labels labels={row.labels.slice(0, 2)} />
        {showProject && row.project && <span class="truncate project">{row.project}</span>}
      </span>
      <PriorityMark priority={row.priority} />
      <span class="visually-hidden">{`, ${row.state.name}, ${row.priority.name}`}</span>
    </>
  );
}
