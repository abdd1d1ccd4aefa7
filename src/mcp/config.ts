import * as z from 'zod';
import { isSafeAddress, isWellFormedKey } from '../base/connections/endpoint';
import { Failure } from '../base/failure';
import { createRedactor, type SecretValue } from '../base/redaction/redaction';
import { isCredentialName, secretValuesIn } from '../base/redaction/values';

// Entries are usually pasted from another tool's settings, so numbers count as text and unknown fields are ignored.
const word = z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String);
const headerValue = word.refine(
  (value) => value.split(' ').filter(Boolean).every(isWellFormedKey),
  'holds a character that a header cannot',
);

const programSchema = z.object({
  command: z.string('must be a program, unless there is a url').trim().min(1),
  args: z.array(word).default([]),
  env: z.record(z.string(), word).default({}),
  cwd: z.string().optional(),
  envFile: z.string().optional(),
});

const remoteSchema = z.object({
  url: z.string().refine((address) => {
    if (!isSafeAddress(address)) return false;
    const { username, password } = new URL(address);
    return !username && !password;
  }, 'must be https, or http on this machine, with any credentials in headers'),
  headers: z.record(z.string(), headerValue).default({}),
  type: z.string().optional(),
  oauth: z.object({ clientId: z.string().optional(), callbackPort: z.int().min(1).max(65_535).optional() }).optional(),
});

export type Program = z.infer<typeof programSchema>;
export type Remote = z.infer<typeof remoteSchema>;
export type ServerConfig = Program | Remote;

export const isDisabled = (entry: unknown): boolean => z.object({ disabled: z.literal(true) }).safeParse(entry).success;

export function parseServerConfig(name: string, entry: unknown): ServerConfig {
  const isRemote = typeof entry === 'object' && entry !== null && 'url' in entry;
  const parsed = (isRemote ? remoteSchema : programSchema).safeParse(entry);
  if (parsed.success) return parsed.data;
  throw badlySetUp(
    name,
    parsed.error.issues.map(({ path, message }) => `${path.join('.')} ${message}`.trim()).join('; '),
  );
}

export const badlySetUp = (name: string, mistake: string): Failure =>
  new Failure('refused', `The MCP server ${name} is not set up correctly: ${mistake}.`);

/** Adds the variables for the user's proxy and certificates. A server's own comes first, in either case. */
export function withNetwork(program: Program, variables: Record<string, string>): Program {
  const own = Object.keys(program.env).map((name) => name.toUpperCase());
  // Node heeds a proxy only when it is told to.
  const forNode = /^https?:/.test(variables.HTTPS_PROXY ?? '') && { NODE_USE_ENV_PROXY: '1' };
  const added = Object.entries({ ...variables, ...forNode }).filter(([name]) => !own.includes(name.toUpperCase()));
  return { ...program, env: { ...Object.fromEntries(added), ...program.env } };
}

/** `--name value`, `--name=value`, `NAME=value` and `Name: value`. */
function namedArguments(args: string[]): [string, string][] {
  return args.map((word, index) => {
    const flagBefore = word.startsWith('-') ? '' : /^--([\w-]+)$/.exec(args[index - 1] ?? '')?.[1];
    const [, name = flagBefore ?? '', value = word] = /^-*([\w-]+)(?:=|: ?(?!\/))(.*)/.exec(word) ?? [];
    // --max-tokens and --auth-mode are about credentials at most, and hold none.
    return [/(key|token|secret|password|authorization|cookie)$/i.test(name) ? name : '', value];
  });
}

/** Hides the credentials that a server was given, should it repeat them. */
export function redactorFor(config: ServerConfig, others: SecretValue[] = []): (text: string) => string {
  const given =
    'url' in config
      ? [...Object.entries(config.headers), ...new URL(config.url).searchParams]
      : [...Object.entries(config.env), ...namedArguments(config.args)];
  const named = given
    .filter(([name]) => isCredentialName(name))
    .map(([name, value]) => ({ name, value: value.trim().replace(/^(Bearer|Basic|token) +/i, '') }));
  const inAddresses = given.flatMap(([, value]) => (/:\/\/[^\s/]*@/.test(value) ? secretValuesIn(value) : []));
  return createRedactor([...named, ...inAddresses, ...others].filter(({ value }) => value.length >= 6));
}
