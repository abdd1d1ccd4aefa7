import type Anthropic from '@anthropic-ai/sdk';
import { remembered } from '../../base/remembered';
import type { Message } from '../model';

export type Body = Omit<Anthropic.MessageStreamParams, 'messages'> & { messages: Message[] };

const bytesOfBlock = remembered((block: object) => Buffer.from(JSON.stringify(block)));

const opening = (role: Message['role']): Buffer => Buffer.from(`{"role":"${role}","content":[`);
const OPENINGS = { user: opening('user'), assistant: opening('assistant') };
const [COMMA, CLOSING] = [Buffer.from(','), Buffer.from(']}')];

/** The request as JSON. Each carries the whole history, so a block is encoded only the first time that it is sent. */
export function bytesOf({ messages, ...rest }: Body): Buffer {
  const parts: Buffer[] = [Buffer.from(`${JSON.stringify({ ...rest, stream: true }).slice(0, -1)},"messages":[`)];
  for (const { role, content } of messages) {
    if (parts.length > 1) parts.push(COMMA);
    parts.push(OPENINGS[role]);
    content.forEach((block, index) => {
      if (index > 0) parts.push(COMMA);
      parts.push(bytesOfBlock(block));
    });
    parts.push(CLOSING);
  }
  parts.push(CLOSING);
  return Buffer.concat(parts);
}
