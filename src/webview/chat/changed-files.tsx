import type { VNode } from 'preact';
import type { ChangedFile, ChangesRow } from '../../protocol/chat';
import { Button, IconButton } from '../components/button';
import { Icon } from '../components/icon';
import { LineCounts } from '../components/line-counts';
import { send, usePanel } from '../host';
import { EvidenceList } from './evidence';

const KINDS = {
  edit: { icon: 'diff-modified', label: 'Edited' },
  create: { icon: 'diff-added', label: 'New' },
  delete: { icon: 'diff-removed', label: 'Deleted' },
  move: { icon: 'diff-renamed', label: 'Moved' },
};

export function ChangedFiles(): VNode | null {
  const rows = usePanel('changes');
  const files = rows.flatMap((row) => row.files);
  const { elsewhere } = usePanel('chat');
  if (files.length === 0) return null;

  return (
    <section class="card changes" aria-labelledby="changes-title">
      <div class="card-title">
        <h3 id="changes-title">
          {files.length.toLocaleString()} {files.length === 1 ? 'file' : 'files'} changed
        </h3>
        <LineCounts {...totalOf(files)} />
      </div>
      <ul>
        {rows.map((row) => (
          <Row key={row.name} {...row} />
        ))}
      </ul>
      <EvidenceList />
      <div class="actions">
        <Button kind="primary" onClick={() => send({ type: 'review' })}>
          Review
        </Button>
        <Button disabled={elsewhere} onClick={() => send({ type: 'acceptAll' })}>
          Accept all
        </Button>
        <Button disabled={elsewhere} onClick={() => send({ type: 'rejectAll' })}>
          Reject all
        </Button>
      </div>
    </section>
  );
}

function totalOf(files: ChangedFile[]): { added: number; removed: number } {
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);
  return { added: sum('added'), removed: sum('removed') };
}

function cautionsOf({ removed, massDeletionOf, outOfDate, runsCode }: ChangedFile): (string | false)[] {
  return [
    massDeletionOf !== undefined && `Removes ${removed} of its ${massDeletionOf} lines`,
    outOfDate > 0 && `${outOfDate} out of date: the file has changed`,
    runsCode && 'This file can make code run',
  ];
}

function cautionsOfMany(files: ChangedFile[]): (string | false)[] {
  const some = (test: (file: ChangedFile) => boolean, text: string): string | false => {
    const { length } = files.filter(test);
    return length > 0 && `${length.toLocaleString()} ${text}`;
  };
  return [
    some(({ kind, massDeletionOf }) => kind === 'delete' || massDeletionOf !== undefined, 'deleted, or mostly so'),
    some(({ outOfDate }) => outOfDate > 0, 'out of date'),
    some(({ runsCode }) => runsCode, 'can make code run'),
  ];
}

/** One file, or all of those in a folder. */
function Row({ name, files }: ChangesRow): VNode | null {
  const [file] = files;
  if (!file) return null;
  const isFolder = name !== file.name;
  const slash = name.lastIndexOf('/');
  const [title, detail] = isFolder
    ? [name, `${files.length.toLocaleString()} files`]
    : [name.slice(slash + 1), file.movedTo ? `→ ${file.movedTo}` : name.slice(0, Math.max(0, slash))];
  const { icon, label } = isFolder ? { icon: 'folder', label: 'Folder' } : KINDS[file.kind];
  const ids = files.map(({ id }) => id);

  return (
    <li>
      <div class={`changed-file ${isFolder ? '' : file.kind}`}>
        <button class="row-button changed-name" title={name} onClick={() => send({ type: 'review', file: file.id })}>
          <Icon name={icon} label={label} />
          <span class="truncate">
            {title} <span class="muted small">{detail}</span>
          </span>
          <LineCounts {...totalOf(files)} />
        </button>
        <span class="row-actions">
          <IconButton icon="check" label={`Accept ${name}`} onClick={() => send({ type: 'acceptAll', files: ids })} />
          <IconButton icon="close" label={`Reject ${name}`} onClick={() => send({ type: 'rejectAll', files: ids })} />
        </span>
      </div>
      {(isFolder ? cautionsOfMany(files) : cautionsOf(file)).filter(Boolean).map((caution) => (
        <p class="caution">
          <Icon name="warning" /> {caution}
        </p>
      ))}
    </li>
  );
}
