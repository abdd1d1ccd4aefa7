import * as z from 'zod';
import type { ApprovalField, ApprovalRequest, Consent } from '../../agent/approval';
import type { ToolOutput } from '../../agent/tool';
import { describeFailure, Failure } from '../../base/failure';
import { untilAborted } from '../../base/waiting';
import { type DescribedIssue, MAX_TITLE_LENGTH, PRIORITIES, priorityName } from '../issue';
import type { Delivery } from '../tracker';
import type { Linear } from './linear';

// The card on which the user edits and confirms a write to Linear, and what the model is told afterwards.

export const titleArgument = z.string().trim().min(1).max(MAX_TITLE_LENGTH);
export const priorityArgument = z.enum(['none', 'low', 'medium', 'high', 'urgent']);

/** Reads the secret files again and gives `redact`, so that the card shows the text exactly as it will be sent. */
export async function redactorForCard({ secrets }: Linear, signal: AbortSignal): Promise<(text: string) => string> {
  await secrets.refresh(signal);
  return secrets.redact;
}

export function card(title: string, action: string, fields: ApprovalField[], caution?: string): ApprovalRequest {
  return { kind: 'linear', title, fields, choices: [{ id: 'send', label: action }], caution };
}

export function issueField({ identifier, title }: DescribedIssue, label = 'Issue'): ApprovalField {
  return { name: label.toLowerCase(), label, value: `${identifier} ${title}`, control: 'fixed' };
}

/** A drop-down on the card. `chosen` gives the item that the user picked. */
export interface Select<T> {
  field: ApprovalField;
  chosen(consent: Consent): T;
}

export function select<T>(label: string, items: T[], nameOf: (item: T) => string, initial: T): Select<T> {
  const name = label.toLowerCase();
  const value = nameOf(initial);
  return {
    field: { name, label, value, control: 'select', options: items.map(nameOf) },
    chosen({ values }) {
      const item = values[name] === value ? initial : items.find((candidate) => nameOf(candidate) === values[name]);
      if (item === undefined) throw notSent(`The ${name} is not one of the choices`, values);
      return item;
    },
  };
}

export function prioritySelect(priority: z.infer<typeof priorityArgument>): Select<number> {
  return select('Priority', [...PRIORITIES.keys()], priorityName, PRIORITIES.indexOf(priority));
}

export function editedTitle({ values }: Consent): string {
  const { data } = titleArgument.safeParse(values.title);
  if (data === undefined) throw notSent(`A title has 1 to ${MAX_TITLE_LENGTH} characters`, values);
  return data;
}

/** A refusal that hands the card's values to the model, so that nothing the user typed is lost. */
export function notSent(reason: string, values: Consent['values']): Failure {
  const left = JSON.stringify(values);
  return new Failure('refused', `${reason}, so nothing was sent. Propose it again from the user’s version: ${left}`);
}

interface Sending<T> {
  approval: ApprovalRequest;
  consent: Consent;
  delivery: Promise<Delivery<T>>;
  waitingLine: ToolOutput['line'];
  sent: (result: T) => ToolOutput & { content: string };
}

/** Waits for a write and tells the model how it went. Stop ends only the wait, since the outbox has the write. */
export async function reportDelivery<T>(sending: Sending<T>, signal: AbortSignal): Promise<ToolOutput> {
  const { approval, consent } = sending;
  const delivery = await untilAborted(sending.delivery, signal).catch((error: unknown) => {
    const { kind, message } = describeFailure(error);
    throw new Failure(kind, `${message} Tell the user, and do not send it again.`);
  });
  const output =
    delivery.status === 'sent'
      ? sending.sent(delivery.result)
      : {
          content: `${delivery.failure.message} It is saved and will be sent by itself. Do not send it again.`,
          line: sending.waitingLine && { ...sending.waitingLine, remark: 'waiting to be sent' },
        };
  const edits = approval.fields
    .filter(({ name, value, control }) => control !== 'fixed' && consent.values[name] !== value)
    .map(({ name }) => `The user changed the ${name} to: ${consent.values[name] ?? ''}`);
  return { ...output, content: [output.content, ...edits].join('\n') };
}
