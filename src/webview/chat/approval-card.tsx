import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ApprovalField, ApprovalRequest } from '../../protocol/chat';
import { Button } from '../components/button';
import { Icon } from '../components/icon';
import { CheckSetupLink } from '../components/notice';
import { send, useDraft } from '../host';

const ICONS = { linear: 'issues', github: 'git-pull-request', command: 'terminal', origin: 'globe', mcp: 'plug' };

interface CardProps {
  id: string;
  chatId: string;
  request: ApprovalRequest;
}

interface Typed {
  /** The card that it was typed on. */
  id: string;
  values: Record<string, string>;
  note: string;
}

/** What the user types is kept until they answer. After a reload or a stop, it is there when the agent asks again. */
export function ApprovalCard({ id, chatId, request }: CardProps): VNode {
  const [draft, setDraft] = useDraft(`card/${chatId}/${request.title}`);
  const [answered, setAnswered] = useState<Typed>();
  const typed = answered ?? (draft ? (JSON.parse(draft) as Typed) : { id, values: {}, note: '' });
  const { note } = typed;
  const values = Object.fromEntries(
    request.fields.flatMap(({ name, control, options }) => {
      const value = typed.values[name];
      const fits = control === 'select' ? options?.includes(value ?? '') : control === 'line' || control === 'text';
      return value !== undefined && fits ? [[name, value]] : [];
    }),
  );
  const type = (changed: Partial<Typed>): void => setDraft(JSON.stringify({ ...typed, ...changed }));

  function answer(intent: Parameters<typeof send>[0]): void {
    send(intent);
    setAnswered(typed);
    setDraft('');
  }
  const decline = (): void => answer({ type: 'decline', id, note });

  return (
    <section class="card approval" aria-labelledby="approval-title">
      <div class="card-title">
        <Icon name={ICONS[request.kind]} />
        <h3 id="approval-title">{request.title}</h3>
      </div>
      <div class="approval-fields" role="group" aria-label="Details" tabIndex={0}>
        {request.fields.map((field) => (
          <Field
            key={field.name}
            field={{ ...field, value: values[field.name] ?? field.value }}
            onInput={(value) => type({ values: { ...values, [field.name]: value } })}
          />
        ))}
      </div>
      {typed.id !== id && Object.keys(values).length > 0 && (
        <p class="muted small">
          Your earlier edits are kept.{' '}
          <Button kind="link" onClick={() => setDraft('')}>
            Use the agent’s text
          </Button>
        </p>
      )}
      {request.caution && (
        <p class="caution">
          <Icon name="warning" />
          <span>
            {request.caution} {request.isSetupFault && <CheckSetupLink />}
          </span>
        </p>
      )}
      <div class="actions">
        {request.choices.map((choice, index) => (
          <Button
            kind={index === 0 ? 'primary' : 'secondary'}
            onClick={() => answer({ type: 'approve', id, choice: choice.id, values })}
          >
            {choice.label}
          </Button>
        ))}
      </div>
      <div class="approval-deny">
        <input
          class="field"
          aria-label="Note to the agent"
          placeholder="Why not? (optional)"
          value={note}
          onInput={(event) => type({ note: event.currentTarget.value })}
          onKeyDown={(event) => event.key === 'Enter' && !event.isComposing && decline()}
        />
        <Button onClick={decline}>Deny</Button>
      </div>
    </section>
  );
}

function Field({ field, onInput }: { field: ApprovalField; onInput: (value: string) => void }): VNode {
  const { label, value, control, options = [] } = field;
  const caption = <span class="muted small">{label}</span>;
  if (control === 'fixed' || control === 'code') {
    return (
      <div class="approval-field">
        {caption}
        {control === 'code' ? <pre class="output">{revealHidden(value)}</pre> : <p>{revealHidden(value)}</p>}
      </div>
    );
  }
  const props = {
    class: 'field',
    value,
    'aria-label': label,
    onInput: (event: { currentTarget: { value: string } }) => onInput(event.currentTarget.value),
  };
  return (
    <label class="approval-field">
      {caption}
      {control === 'line' && <input {...props} />}
      {control === 'text' && <textarea {...props} />}
      {control === 'select' && (
        <select {...props}>
          {options.map((option) => (
            <option>{option}</option>
          ))}
        </select>
      )}
    </label>
  );
}

/** Characters that draw nothing or reorder the text could make a command look like another. */
function revealHidden(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${(hidden.codePointAt(0) ?? 0).toString(16)}}`);
}
