import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { dollars } from '../../protocol/dollars';
import type { OpeningRequest, OpeningView, OpeningWork, Report, Typed } from '../../protocol/github';
import type { Tab } from '../../protocol/panel';
import { Button, IconButton } from '../components/button';
import { EmptyState } from '../components/empty-state';
import { Icon, Spinner } from '../components/icon';
import { Placeholder } from '../components/placeholder';
import { draftOf, send, setDraft, useDraft, usePanel, usePanelEvents } from '../host';
import { Commits, Files } from './opening-files';
import { ProblemNotice } from './problem';

const TYPED = ['message', 'title', 'description'] as const;
/** A draft starts with this, so that a field that the user has emptied differs from one they have not touched. */
const EDITED = '=';

const draftName = (key: string, field: keyof Typed): string => `pull request ${field} ${key}`;
const close = (): void => send({ type: 'closeOpening' });

/** Covers the tab on which it was asked for. */
export function OpeningOver({ tab }: { tab: Tab }): VNode | null {
  const opening = usePanel('opening');
  const isHere = opening?.tab === tab;
  usePanelEvents((event) => {
    if (event.type === 'pullRequestSent') for (const field of TYPED) setDraft(draftName(event.key, field), '');
    if (event.type === 'focusMessage' && isHere && tab === 'chat') close();
  });
  return isHere ? <OpeningPage key={opening.key} opening={opening} /> : null;
}

function OpeningPage({ opening }: { opening: OpeningView }): VNode {
  const { key, work, request, busy, problem, pushed, isLoading } = opening;
  const page = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (document.hasFocus()) page.current?.focus();
  }, []);
  const details = request === 'elsewhere' ? undefined : request;
  const heading = details?.existing ? `Update pull request #${details.existing}` : 'Open pull request';
  const hasFiles = work?.files.some(({ take }) => take !== 'none') ?? false;

  function submit(): void {
    const typed = TYPED.flatMap((field) => {
      const draft = draftOf(draftName(key, field));
      return draft ? [[field, draft.slice(EDITED.length)] as const] : [];
    });
    send({ type: 'submitOpening', typed: Object.fromEntries(typed) });
  }

  return (
    <section
      class="opening"
      aria-label={heading}
      onKeyDown={(event) => event.key === 'Escape' && !event.isComposing && close()}
    >
      <div class="work-header">
        <IconButton icon="arrow-left" label="Back" disabled={busy !== undefined} onClick={close} />
        <h2 class="truncate">{heading}</h2>
      </div>
      <div ref={page} class="opening-body" role="group" aria-label="What will be sent" tabIndex={-1} data-focus-home>
        {pushed && work ? (
          <Pushed {...work} {...pushed} />
        ) : (
          <fieldset disabled={busy !== undefined}>
            {work && <Branches work={work} request={details} />}
            {work && <Files {...work} />}
            {work && hasFiles && <Text label="Commit message" name={draftName(key, 'message')} given={work.message} />}
            {work && <Commits {...work} />}
            {details && <Text label="Title" name={draftName(key, 'title')} given={details.title} isLine />}
            {details && <Text label="Description" name={draftName(key, 'description')} given={details.description} />}
            {work && details && <Results report={work.report} request={details} />}
            {!request && !problem && <Placeholder label="Loading" />}
          </fieldset>
        )}
      </div>
      {!pushed && (
        <div class="opening-footer">
          {problem && <ProblemNotice problem={problem} onMend={(remedy) => send({ type: 'mendOpening', remedy })} />}
          {work && request && (
            <div class="actions">
              <Button
                kind={problem?.remedy ? 'secondary' : 'primary'}
                disabled={
                  busy !== undefined || isLoading || (!hasFiles && work.commits.length === 0 && !details?.existing)
                }
                onClick={submit}
              >
                {actionOf(hasFiles, details)}
              </Button>
              <p class="pull-busy muted small" role="status">
                {busy && <Spinner />}
                {busy ??
                  (!hasFiles && work.commits.length === 0
                    ? 'Nothing new to push'
                    : `to ${details?.repository ?? work.remote}`)}
              </p>
            </div>
          )}
        </div>
      )}
    </section>
  );
}

function actionOf(hasFiles: boolean, request: OpeningRequest | undefined): string {
  if (!request || request.existing) return hasFiles ? 'Commit and push' : 'Push';
  return `${hasFiles ? 'Commit, push' : 'Push'} and open${request.isDraft ? ' draft' : ''}`;
}

function Field({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    <label class="opening-field">
      <span class="muted small">{label}</span>
      {children}
    </label>
  );
}

function Text({ label, name, given, isLine }: { label: string; name: string; given: string; isLine?: boolean }): VNode {
  const [draft, save] = useDraft(name);
  return (
    <Field label={label}>
      <textarea
        class="field"
        aria-label={label}
        value={draft ? draft.slice(EDITED.length) : given}
        onInput={({ currentTarget: { value } }) =>
          save(value === given ? '' : EDITED + (isLine ? value.replace(/\n/g, ' ') : value))
        }
        onKeyDown={(event) => isLine && event.key === 'Enter' && !event.isComposing && event.preventDefault()}
      />
    </Field>
  );
}

function Branches({
  work: { branch, branchKind },
  request,
}: {
  work: OpeningWork;
  request: OpeningRequest | undefined;
}): VNode {
  const label = branchKind === 'new' ? 'New branch' : 'Branch';
  return (
    <div class="opening-branches">
      <Field label={label}>
        <input
          key={branch}
          class="field"
          aria-label={label}
          defaultValue={branch}
          readOnly={!branchKind}
          spellcheck={false}
          onChange={({ currentTarget: { value } }) =>
            send({ type: 'chooseForOpening', choices: { branch: value.trim() || branch } })
          }
        />
      </Field>
      {request && (
        <Field label="Base">
          <select
            class="field"
            aria-label="Base"
            value={request.base}
            onChange={({ currentTarget }) => send({ type: 'chooseForOpening', choices: { base: currentTarget.value } })}
          >
            {request.bases.map((base) => (
              <option key={base}>{base}</option>
            ))}
          </select>
        </Field>
      )}
    </div>
  );
}

function Results({ report: { checks, costUsd }, request }: { report: Report; request: OpeningRequest }): VNode {
  const { unproven, isDraft, closes, existing } = request;
  const cost = costUsd === null ? 'unknown' : costUsd !== undefined && dollars(costUsd, { inCents: true });
  const facts = [cost && `Cost: ${cost}`, closes.length > 0 && `Closes ${closes.join(', ')}`].filter(Boolean);
  return (
    <div class="opening-field" role="group" aria-label="Added to the description">
      <span class="muted small">Added to the description</span>
      {checks.length === 0 ? (
        <p>Throughline ran no checks on these changes.</p>
      ) : (
        <ul class="checks" aria-label="Checks">
          {checks.map(({ name, passed, result }) => (
            <li class={passed ? 'passed' : 'failed'}>
              <Icon name={passed ? 'check' : 'close'} label={passed ? 'Passed' : 'Failed'} />
              <p>
                {name} <span class="muted small">{result}</span>
              </p>
            </li>
          ))}
        </ul>
      )}
      {facts.length > 0 && <p>{facts.join(' · ')}</p>}
      {unproven ? (
        <p class="caution">
          <Icon name="warning" /> Not proven{isDraft && (existing ? ', so it is a draft' : ', so it opens as a draft')}.{' '}
          {unproven}
        </p>
      ) : (
        !existing && (
          <label class="row-button">
            <input
              type="checkbox"
              onChange={({ currentTarget }) =>
                send({ type: 'chooseForOpening', choices: { draft: currentTarget.checked } })
              }
              defaultChecked={isDraft}
            />
            Open as a draft
          </label>
        )
      )}
    </div>
  );
}

function Pushed({ branch, remote, url }: OpeningWork & { url: string | undefined }): VNode {
  return (
    <EmptyState icon="repo-push" title={`Pushed to ${remote}`}>
      <p>
        That is not on GitHub, so open the request for {branch} there{url ? ':' : '.'}
      </p>
      {url && <a href={url}>{url}</a>}
    </EmptyState>
  );
}
