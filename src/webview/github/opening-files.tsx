import type { VNode } from 'preact';
import type { OpeningFile, OpeningWork, Take } from '../../protocol/github';
import { Button, IconButton } from '../components/button';
import { send } from '../host';

const STATUSES = { added: 'New', changed: 'Edited', deleted: 'Deleted' };
const LISTED_COMMITS = 5;

const take = (path: string, amount: Take): void =>
  send({ type: 'chooseForOpening', choices: { takes: { [path]: amount } } });

export function Files({ files, moreFiles }: OpeningWork): VNode {
  const [chats, others] = [files.filter((it) => it.isChats), files.filter((it) => !it.isChats)];
  return (
    <>
      <FileList title="From the chat" files={chats} />
      <FileList title={chats.length > 0 ? 'Your other changes' : 'Uncommitted changes'} files={others} />
      {moreFiles > 0 && <p class="muted small">{moreFiles.toLocaleString()} more files stay out.</p>}
    </>
  );
}

function FileList({ title, files }: { title: string; files: OpeningFile[] }): VNode | null {
  if (files.length === 0) return null;
  return (
    <div class="opening-field" role="group" aria-label={title}>
      <span class="muted small">{title}</span>
      <ul class="opening-files">
        {files.map((file) => (
          <FileRow key={file.path} {...file} />
        ))}
      </ul>
    </div>
  );
}

function FileRow({ path, status, take: amount, isChats, isMixed }: OpeningFile): VNode {
  const slash = path.lastIndexOf('/');
  return (
    <li>
      <div class="opening-file">
        <label class="row-button" title={`${path} (${STATUSES[status]})`}>
          <input
            type="checkbox"
            aria-label={path}
            checked={amount !== 'none'}
            onChange={({ currentTarget }) => take(path, currentTarget.checked ? (isChats ? 'chats' : 'all') : 'none')}
          />
          <span class={status === 'deleted' ? 'truncate deleted-file' : 'truncate'}>
            {path.slice(slash + 1)} <span class="muted small">{path.slice(0, Math.max(0, slash))}</span>
          </span>
        </label>
        <IconButton
          icon="diff"
          label={`Show the changes to ${path}`}
          onClick={() => send({ type: 'showOpeningFile', path })}
        />
      </div>
      {isMixed && amount !== 'none' && (
        <p class="opening-mixed muted small">
          Your own edits in it {amount === 'all' ? 'go in too' : 'stay out'}.{' '}
          <Button kind="link" onClick={() => take(path, amount === 'all' ? 'chats' : 'all')}>
            {amount === 'all' ? 'Leave them out' : 'Include them'}
          </Button>
        </p>
      )}
    </li>
  );
}

export function Commits({ commits }: OpeningWork): VNode | null {
  if (commits.length === 0) return null;
  return (
    <div class="opening-field">
      <span class="muted small">Commits to push</span>
      <ul class="opening-commits" aria-label="Commits to push">
        {commits.slice(0, LISTED_COMMITS).map((subject) => (
          <li class="truncate" title={subject}>
            {subject}
          </li>
        ))}
        {commits.length > LISTED_COMMITS && (
          <li class="muted small" title={commits.slice(LISTED_COMMITS).join('\n')}>
            And earlier ones
          </li>
        )}
      </ul>
    </div>
  );
}
