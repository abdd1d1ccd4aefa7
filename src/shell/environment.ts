import { delimiter, isAbsolute } from 'node:path';
import { isWithin } from '../base/paths';
import type { SecretValue } from '../base/redaction/redaction';
import { secretValuesIn } from '../base/redaction/values';
import { isEveryday, isWellKnown } from '../base/redaction/words';

export type Env = Record<string, string>;

// Besides our keys: the variables that make a program act as a part of the editor, or let it drive the editor.
const NEVER_PASSED =
  /^(ANTHROPIC_|LINEAR_(API_KEY|CLIENT_SECRET|WEBHOOK_SECRET)$|VSCODE_|ELECTRON_|NODE_CHANNEL_|GIT_ASKPASS$|BROWSER$)/i;
const GITHUB_TOKEN = /^(GH|GITHUB)_(ENTERPRISE_)?TOKEN$/i;
const CREDENTIAL = /secret|passw|passphrase|credential|apikey|token($|_)|_(key|auth|pat)$/i;

// Any more would change what a test suite sees. With no terminal, nothing starts a pager or asks for a password.
const UNATTENDED: Env = { GIT_EDITOR: 'true', GIT_TERMINAL_PROMPT: '0' };

/** Makes the editor's own program act as Node, with none of the user's options. */
export const AS_PLAIN_NODE = { NODE_OPTIONS: '', ELECTRON_RUN_AS_NODE: '1' };

/** The name alone is not enough: `POSTGRES_PASSWORD=postgres` and `TOKEN_URL=https://…` are no secrets. */
const isCredential = (name: string, value: string): boolean =>
  CREDENTIAL.test(name) && !isAbsolute(value) && secretValuesIn(`secret=${value}`).length > 0;

const entriesOf = (env: NodeJS.ProcessEnv): [string, string][] =>
  Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined);

/** The user's environment without our keys, under whatever name, and with nothing that waits for a person. */
export function commandEnv(env: NodeJS.ProcessEnv, ownKeys: readonly string[]): Env {
  // A gateway's key can be any word, such as "local", which PATH holds too.
  const holds = (name: string, value: string, key: string): boolean =>
    isWellKnown(key) || isEveryday(key) ? value === key && isCredential(name, value) : value.includes(key);
  const passed = entriesOf(env).filter(
    ([name, value]) =>
      !NEVER_PASSED.test(name) && !GITHUB_TOKEN.test(name) && !ownKeys.some((key) => holds(name, value, key)),
  );
  return { ...Object.fromEntries(passed), ...UNATTENDED };
}

/** No command gets GitHub's tokens. But they are also the login to GitHub Packages, which the gateway can put in. */
export function gitHubTokensIn(env: NodeJS.ProcessEnv): Env {
  const isToken = ([name, value]: [string, string]): boolean =>
    GITHUB_TOKEN.test(name) || /^(gh[pousr]|github_pat)_\w+$/.test(value);
  return Object.fromEntries(entriesOf(env).filter(isToken));
}

export function withoutCredentials(env: Env): Env {
  return Object.fromEntries(entriesOf(env).filter(([name, value]) => !isCredential(name, value)));
}

/** The variables that give git these settings, after any that `env` gives it. */
export function gitSettingsEnv(env: Env, settings: [key: string, value: string][]): Env {
  const first = Number(env.GIT_CONFIG_COUNT ?? 0);
  const variables = settings.flatMap(([key, value], index): [string, string][] => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
    ['GIT_CONFIG_COUNT', String(first + index + 1)],
  ]);
  return Object.fromEntries(variables);
}

export function credentialsIn(env: NodeJS.ProcessEnv): SecretValue[] {
  return entriesOf(env).flatMap(([name, value]) => {
    const secret = isCredential(name, value) ? value : /:\/\/[^\s:@/]*:([^\s/]+)@/.exec(value)?.[1];
    return secret && !isWellKnown(secret) ? [{ name, value: secret }] : [];
  });
}

/** PATH without the folders that commands can write to, for the programs that set the sandbox up. */
export function trustedPath(env: NodeJS.ProcessEnv, roots: readonly string[]): string {
  const path = entriesOf(env).find(([name]) => name.toUpperCase() === 'PATH')?.[1] ?? '';
  return path
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !roots.some((root) => isWithin(root, folder)))
    .join(delimiter);
}
