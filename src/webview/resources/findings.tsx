import type { VNode } from 'preact';
import type { FindingsView } from '../../protocol/resources';
import { Button, IconButton } from '../components/button';
import { Icon } from '../components/icon';
import { send } from '../host';

export function Findings({ issueId: id, findings }: { issueId: string; findings: FindingsView }): VNode {
  const { links, related, dismissed, versions, remarks } = findings;
  const dismiss = (item: string, name: string): VNode => (
    <IconButton icon="close" label={`Dismiss ${name}`} onClick={() => send({ type: 'dismissResource', id, item })} />
  );

  return (
    <>
      {remarks.map((remark) => (
        <p key={remark} class="resources-status">
          <Icon name="info" />
          {remark}
        </p>
      ))}
      {links.length > 0 && (
        <ul class="resource-list" aria-label="Links">
          {links.map((link) => (
            <li key={link.id}>
              <div class="resource-link">
                <a href={link.url} title={link.url}>
                  {link.title}
                </a>
                <p class="muted small">
                  <span class="resource-site">{new URL(link.url).hostname.replace(/^www\./, '')}</span>
                  {link.description && ` · ${link.description}`}
                </p>
              </div>
              {dismiss(link.id, link.title)}
            </li>
          ))}
        </ul>
      )}
      {links.length > 0 && versions.length > 0 && <p class="muted small">Aimed at {versions.join(', ')}</p>}
      {related.length > 0 && <h4 class="muted small">Related</h4>}
      {related.length > 0 && (
        <ul class="resource-list" aria-label="Related issues and files">
          {related.map(({ id: item, kind, label, detail }) => (
            <li key={item}>
              <button
                type="button"
                class="row-button resource-related"
                title={kind === 'file' && detail ? `${detail}/${label}` : detail}
                onClick={() => send({ type: 'openRelated', id, item })}
              >
                <Icon name={kind === 'issue' ? 'issues' : 'file'} />
                <span class="truncate">
                  {label} <span class="muted small">{detail}</span>
                </span>
              </button>
              {dismiss(item, label)}
            </li>
          ))}
        </ul>
      )}
      {dismissed > 0 && (
        <div>
          <Button kind="link" onClick={() => send({ type: 'restoreResources', id })}>
            Restore {dismissed} dismissed
          </Button>
        </div>
      )}
    </>
  );
}
