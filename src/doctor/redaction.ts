import { homedir } from 'node:os';
import type { App } from '../app/app';
import { realFolder } from '../base/paths';
import { createRedactor } from '../base/redaction/redaction';
import { escapeRegExp } from '../base/regexp';
import { credentialsIn } from '../shell/environment';

const LOGIN_IN_ADDRESS = /(?<=:\/\/)[^\s/]*@/g;
const QUERY_IN_ADDRESS = /(?<=:\/\/[^\s?]*\?)[^\s`'")]+/g;
const NAMED_IN_COMMAND = /(?<=(?:key|token|secret|pass|auth)[\w-]*=)(?:"[^"]*"|'[^']*'|[^\s`]+)/gi;

/** A fault in reading these has a line of its own. */
async function orNone<T>(read: () => Promise<T> | T): Promise<T | undefined> {
  try {
    return await read();
  } catch {
    return undefined;
  }
}

/** A report is made to be shown to strangers, so it hides more than what is hidden from the model. */
export async function reportRedactor({ credentials, secrets }: App): Promise<(text: string) => string> {
  const [env, endpoint] = await Promise.all([
    orNone(() => credentials.env()),
    orNone(() => credentials.endpoint('anthropic')),
    orNone(() => secrets.refresh()),
  ]);
  const headers = Object.entries(endpoint?.headers ?? {}).flatMap(([name, value]) =>
    [value, value.replace(/^\w+ +/, '')].map((it) => ({ name, value: it })),
  );
  const hideValues = createRedactor([...credentialsIn(env ?? process.env), ...headers].filter(({ value }) => value));
  const homes = [homedir(), realFolder(homedir())].filter((path) => path.length > 1).map(escapeRegExp);
  const home = new RegExp(String.raw`(?<![\w.-])(?:${homes.join('|') || '(?!)'})(?![\w-])`, 'gi');
  return (text) =>
    hideValues(secrets.redact(text))
      .replace(LOGIN_IN_ADDRESS, '[redacted]@')
      .replace(QUERY_IN_ADDRESS, '[redacted]')
      .replace(NAMED_IN_COMMAND, '[redacted]')
      .replace(home, '~');
}
