import { type ApprovalField, type ApprovalRequest, declined, type Verdict } from '../../agent/approval';
import { type Choice, choose, type Dialog, pick } from '../terminal/choose';
import { editText } from '../terminal/edit-text';
import type { Screen } from '../terminal/screen';
import { indent, plainLine, spelledOut } from '../terminal/text';

const EDIT: Choice = { key: 'e', label: 'Edit' };
const DENY: Choice = { key: 'n', label: 'Deny (add why, if you like)', takesText: true };

const isEditable = ({ control }: ApprovalField): boolean => control !== 'fixed' && control !== 'code';

export async function askApproval(dialog: Dialog, request: ApprovalRequest, signal: AbortSignal): Promise<Verdict> {
  const yeses = request.choices.map((choice, index) => ({ ...choice, key: ['y', 'a'][index] ?? String(index + 1) }));
  let { fields } = request;
  for (;;) {
    show({ ...request, fields }, dialog.screen);
    const { key, text } = await choose(dialog, [...yeses, ...(fields.some(isEditable) ? [EDIT] : []), DENY], signal);
    if (key === DENY.key) return declined(text);
    const choice = yeses.find((yes) => yes.key === key)?.id;
    if (choice) return { approved: true, choice, values: Object.fromEntries(fields.map((it) => [it.name, it.value])) };

    const edited: ApprovalField[] = [];
    for (const field of fields) edited.push({ ...field, value: await edit(dialog, field, signal) });
    fields = edited;
  }
}

function show({ title, fields, caution }: ApprovalRequest, screen: Screen): void {
  const { err } = screen;
  const width = Math.max(...fields.map(({ label }) => label.length));
  const rows = fields.map(({ label, value, control }) => {
    // The bar keeps a value's own lines from passing for ours.
    const text = indent(spelledOut(value), `${' '.repeat(width + 3)}${err('dim', '│')} `).trimStart();
    return `  ${err('dim', plainLine(label).padEnd(width))} ${control === 'code' ? err('bold', text) : text}`;
  });
  screen.say(['', err('bold', plainLine(title)), ...rows].join('\n'));
  if (caution) screen.warn(caution);
}

async function edit(dialog: Dialog, field: ApprovalField, signal: AbortSignal): Promise<string> {
  const { label, value, options } = field;
  if (!isEditable(field)) return value;
  if (value.includes('\n')) {
    dialog.screen.say(plainLine(label));
    const { key } = await choose(
      dialog,
      [
        { key: 'e', label: 'Open in your editor' },
        { key: 'k', label: 'Keep' },
      ],
      signal,
    );
    return key === 'e' ? (await editText(dialog, `${value}\n`, signal)).trimEnd() : value;
  }
  if (!options) return dialog.keyboard.answer(`${plainLine(label)}: `, signal, spelledOut(value));
  dialog.screen.say(plainLine(`${label} (Enter keeps ${value})`));
  return (await pick(dialog, options, (option) => option, signal)) ?? value;
}
