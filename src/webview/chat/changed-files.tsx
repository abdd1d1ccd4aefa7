import type { VNode } from 'preact';
import type { ChangedFile } from '../../protocol/chat';
import { Button, IconButton } from '../components/button';
import { Icon } from '../components/icon';
import { LineCounts } from '../components/line-counts';
import { send, usePanel } from '../host';

const KINDS = {
  edit: { icon: 'diff-modified', label: 'Edited' },
  create: { icon: 'diff-added', label: 'New' },
  delete: { icon: 'diff-removed', label: 'Deleted' },
  move: { icon: 'diff-renamed', label: 'Moved' },
};

export function ChangedFiles(): VNode | null {
  const files = usePanel('changes');
  const { elsewhere } = usePanel('chat');
  if (files.length === 0) return null;
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);

  return (
    <section class="card changes" aria-labelledby="changes-title">
      <div class="card-title">
        <h3 id="changes-title">
          {files.length} {files.length === 1 ? 'file' : 'files'} changed
        </h3>
        <LineCounts added={sum('added')} removed={sum('removed')} />
      </div>
      <ul>
        {files.map((file) => (
          <FileRow key={file.id} file={file} />
        ))}
      </ul>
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

function FileRow({ file }: { file: ChangedFile }): VNode {
  const { id, name, kind, movedTo, massDeletionOf, outOfDate, runsCode } = file;
  const slash = name.lastIndexOf('/');
  const cautions = [
    massDeletionOf !== undefined && `Removes ${file.removed} of its ${massDeletionOf} lines`,
    outOfDate > 0 && `${outOfDate} out of date: the file has changed`,
    runsCode && 'This file can make code run',
  ].filter(Boolean);

  return (
    <li>
      <div class={`changed-file ${kind}`}>
        <button class="row-button changed-name" title={name} onClick={() => send({ type: 'review', file: id })}>
          <Icon name={KINDS[kind].icon} label={KINDS[kind].label} />
          <span class="truncate">
            {name.slice(slash + 1)}{' '}
            <span class="muted small">{movedTo ? `→ ${movedTo}` : name.slice(0, Math.max(0, slash))}</span>
          </span>
          <LineCounts {...file} />
        </button>
        <span class="row-actions">
          <IconButton icon="check" label={`Accept ${name}`} onClick={() => send({ type: 'acceptAll', file: id })} />
          <IconButton icon="close" label={`Reject ${name}`} onClick={() => send({ type: 'rejectAll', file: id })} />
        </span>
      </div>
      {cautions.map((caution) => (
        <p class="caution">
          <Icon name="warning" /> {caution}
        </p>
      ))}
    </li>
  );
}
