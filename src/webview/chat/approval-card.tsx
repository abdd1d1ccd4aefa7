import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ApprovalField, ApprovalRequest } from '../../protocol/chat';
import { Button } from '../components/button';
import { Icon } from '../components/icon';
import { send } from '../host';

const ICONS = { linear: 'issues', github: 'git-pull-request', command: 'terminal', origin: 'globe', mcp: 'plug' };

export function ApprovalCard({ id, request }: { id: string; request: ApprovalRequest }): VNode {
  const [values, setValues] = useState<Record<string, string>>({});
  const [note, setNote] = useState('');
  const decline = (): void => send({ type: 'decline', id, note });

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
            onInput={(value) => setValues({ ...values, [field.name]: value })}
          />
        ))}
      </div>
      {request.caution && (
        <p class="caution">
          <Icon name="warning" /> {request.caution}
        </p>
      )}
      <div class="actions">
        {request.choices.map((choice, index) => (
          <Button
            kind={index === 0 ? 'primary' : 'secondary'}
            onClick={() => send({ type: 'approve', id, choice: choice.id, values })}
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
          onInput={(event) => setNote(event.currentTarget.value)}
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
