import * as z from 'zod';
import { Failure } from '../base/failure';
import type { Entry, Input } from './entries';
import type { Memory } from './memory';
import { variablesOf } from './variables';

/** The user's browser, for one sign-in. */
export interface Browser {
  /** The address at which it reaches this one on our loopback, which differs in a remote window. */
  addressOf(local: string): Promise<string>;
  open(url: string): Promise<void>;
  /** Aborts when the user gives up. */
  signal: AbortSignal;
}

interface EntryQuestion {
  title: string;
  /** Exactly as the repository has it. */
  entry: string;
  caution: string;
}

/** The person who decides about servers. With nobody to ask there is none, and only earlier answers count. */
export interface McpUser {
  /** Undefined means not now. */
  approve(question: EntryQuestion): Promise<boolean | undefined>;
  input(server: string, input: Input): Promise<string | undefined>;
  /** Runs the task if the user wants to sign in, and says whether they did. */
  signIn(server: string, host: string, task: (browser: Browser) => Promise<void>): Promise<boolean>;
}

/** The user has just said no, or did so for good, and needs no warning about it. */
export class Declined extends Failure {
  constructor(server: string, what: string) {
    super('refused', `The user has not ${what} the MCP server ${server}. Do without it.`);
  }
}

export const NEEDS_A_TERMINAL = 'Run throughline mcp on a terminal.';

/** A repository's entry can run any program, so nothing is done with it until the user has seen just that entry. */
export async function requireApproval(
  entry: Entry,
  memory: Memory,
  user: McpUser | undefined,
): Promise<{ isNew: boolean }> {
  const { name, file } = entry;
  if (file === undefined) return { isNew: false };
  const earlier = await memory.isAllowed.read();
  if (earlier === undefined && !user)
    throw new Failure('refused', `The MCP server ${name} in ${file} needs your approval. ${NEEDS_A_TERMINAL}`);
  const isAllowed = earlier ?? (await user?.approve(questionAbout(entry, file)));
  if (earlier === undefined && isAllowed !== undefined) await memory.isAllowed.write(isAllowed);
  if (!isAllowed) throw new Declined(name, 'allowed');
  return { isNew: earlier === undefined };
}

function questionAbout(entry: Entry, file: string): EntryQuestion {
  const variables = variablesOf(entry);
  const cautions = [
    'url' in Object(entry.written)
      ? 'Throughline will connect to this address.'
      : 'This program will run as you, outside the sandbox, with the repository’s files as they are then.',
    variables.length > 0 && `It gets your ${variables.join(', ')}.`,
    'You are asked again if the entry changes.',
  ];
  const fields = Object.entries(Object(entry.written) as object).map(
    ([name, value]) => `${name}: ${JSON.stringify(value)}`,
  );
  return {
    title: `Use the MCP server ${visible(entry.name)} from ${file}?`,
    entry: fields.map(visible).join('\n'),
    caution: cautions.filter(Boolean).join(' '),
  };
}

/** Spells out whatever could hide a part of the entry, or turn it around. */
const visible = (text: string): string =>
  text.replace(/[^\p{L}\p{N}\p{P}\p{S} ]|(?<= {2}) /gu, (it) => `\\u{${(it.codePointAt(0) ?? 0).toString(16)}}`);

/** Asked once for each entry. */
export async function inputFor(
  { name }: Entry,
  input: Input,
  memory: Memory,
  user: McpUser | undefined,
): Promise<string> {
  const slot = memory.secret('inputs', z.array(z.tuple([z.string(), z.string()])));
  const known = new Map(await slot.read());
  const earlier = known.get(input.id);
  if (earlier !== undefined) return earlier;
  if (!user) throw new Failure('refused', `The MCP server ${name} needs a value for ${input.id}. ${NEEDS_A_TERMINAL}`);
  const value = await user.input(name, input);
  if (value === undefined) throw new Declined(name, `given ${input.id} for`);
  await slot.write([...known.set(input.id, value)]);
  return value;
}
