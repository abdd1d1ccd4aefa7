import type { SecretValue } from './redaction';
import { isEveryday, isWellKnown } from './words';

// NAME=value, "name": "value", name: value and .npmrc's //host/:name=value, also with export in front.
const ASSIGNMENT = /([\w.-]{1,80})["']?[ \t]*[:=][ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|`([^`]*)`|(?!\/\/)(.*))/g;
const PARAMETER = /[;&?]\s*(\w+)=([^;&\s"']+)/g;
const URL_LOGIN = /:\/\/([^\s:@/]*):([^\s/]+)@[^\s/]*\/?([\w-]*)/g;
// As .netrc and .pgpass write theirs.
const BARE_PASSWORD =
  /^(?:\s*(?:machine|login|default)\s.*\s|\s*)password\s+([^\s=:]\S*)|^[^\s:]+:(?:\d+|\*)(?::[^\s:]+){2}:(\S+)$/;
const TOKEN = /[\w+-][\w+/-]{19,}={0,2}/g;
const PROSE_COMMENT = /^\s*(#|;|\/\/\s)(?![#\s]*(export\s+)?[\w.-]+=)/;

// The word has to end the name: TOKEN_STORE and PASSWORD_HASHER are about secrets, and are none.
const VARIANT = /(_(prod|production|dev|development|test|staging|live|local|old|new|base|v?\d+))+$/;
const SECRET_NAME =
  /(secret|token|password|passwd|passphrase|(^|_)(pass|pwd?)|(api|access|private|secret|encryption|signing|master|license|app)_?key)$/;
const PERHAPS_SECRET_NAME = /(^|_)(key|auth|credentials?|salt|pepper)$/;
const PUBLIC_NAME = /^(next_public|public|vite|react_app|expo_public)_|public_?key|publishable/;

const PATH_OR_REFERENCE = /^(\/[a-z\d/_.-]+$|\.{1,2}\/|~\/|\$[{(]|\{\{|<%|\$[A-Z_]+$|<.*>$|[a-z+]+:\/\/)/;
const PUBLIC_PEM =
  /-----BEGIN ((?:[A-Z\d]+ )*(?:CERTIFICATE|CERTIFICATE REQUEST|PUBLIC KEY|CRL))-----[\sA-Za-z\d+/=]*-----END \1-----/g;
const PROSE = /\s|^\p{Lu}[\p{L}'-]+[.:!?]?$|[^\p{ASCII}]/u;

/** The values in a secret file that look like secrets: by their name, their place in a URL, or their randomness. */
export function secretValuesIn(fileText: string): SecretValue[] {
  const lines = fileText.replace(PUBLIC_PEM, '').split(/\r\n?|\n/);
  // A local password is often just the name of the user or the database.
  const names = lines.flatMap(assignmentsIn).filter(({ name }) => /(user|name|db|database)$/i.test(name));
  return lines
    .flatMap(secretValuesOnLine)
    .filter(({ value }) => !isWellKnown(value) && !names.some((it) => it.value === value));
}

export const holdsOnlyCertificates = (text: string): boolean =>
  text.trim() !== '' && text.replace(PUBLIC_PEM, '').replace(/^#.*/gm, '').trim() === '';

/** Whether a file with a secret's name holds none. With `allowsProse`, `"password": "Your password"` is a translation. */
export function holdsNoSecret(text: string, allowsProse: boolean): boolean {
  const isUnreadable = text.trim() === '' || /[\0\ufffd]/.test(text);
  const isLabel = (value: string): boolean =>
    allowsProse && PROSE.test(value) && (!/^[A-Za-z]+$/.test(value) || isEveryday(value));
  // Shorter ones than are worth redacting, such as a word in base64.
  const tokens = text.replace(PUBLIC_PEM, '').match(/[\w+/-]{8,}/g) ?? [];
  return !isUnreadable && !tokens.some(looksRandom) && secretValuesIn(text).every(({ value }) => isLabel(value));
}

function assignmentsIn(line: string): SecretValue[] {
  if (PROSE_COMMENT.test(line)) return [];
  const outer = [...line.matchAll(ASSIGNMENT)].map(([, name = '', double, single, backtick, bare = '']) => ({
    name,
    value: double ?? single ?? backtick ?? bare.replace(/\s#.*/, '').trim(),
  }));
  return [...outer, ...[...line.matchAll(PARAMETER)].map(([, name = '', value = '']) => ({ name, value }))];
}

function secretValuesOnLine(line: string): SecretValue[] {
  const assignments = assignmentsIn(line);
  // A line of a private key can end in "=", which is no assignment.
  const name = assignments.find(({ value }) => /[^=]/.test(value))?.name.slice(0, 40) ?? 'secret';
  if (PUBLIC_NAME.test(snakeCase(name)) && !/secret|private|passw/i.test(name)) return [];

  const [, netrc, pgpass] = BARE_PASSWORD.exec(line) ?? [];
  const inUrls = [...line.matchAll(URL_LOGIN)].map(([, user, password, database]) =>
    password === user || password === database || PATH_OR_REFERENCE.test(password ?? '') ? undefined : password,
  );
  const tokens = (line.replaceAll('\\n', ' ').match(TOKEN) ?? []).filter(looksRandom);
  const unnamed = [netrc, pgpass, ...inUrls, ...tokens].filter((value) => value !== undefined);
  return [...assignments.filter(isNamedAsSecret), ...unnamed.map((value) => ({ name, value }))];
}

const snakeCase = (name: string): string => name.replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, '_').toLowerCase();

function isNamedAsSecret({ name, value }: SecretValue): boolean {
  const stem = snakeCase(name).replace(VARIANT, '');
  if (PATH_OR_REFERENCE.test(value)) return false;
  return SECRET_NAME.test(stem) || (PERHAPS_SECRET_NAME.test(stem) && (/\d/.test(value) || value.length >= 20));
}

/** Names and paths switch between letters, digits and case far less often than generated strings do. */
function looksRandom(token: string): boolean {
  const switches = token.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g)?.length ?? 0;
  return switches >= Math.max(4, token.length / (/\d/.test(token) ? 7 : 4));
}

export function variableNamesIn(envText: string): string[] {
  // The lines of a quoted value are not variables, whatever they look like.
  const unquoted = envText.replace(/=\s*("(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`)/gs, '=');
  const names = [...unquoted.matchAll(/^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=/gm)].map(
    ([, name = '']) => name,
  );
  return [...new Set(names)].filter((name) => !looksRandom(name));
}

export const isCredentialName = (name: string): boolean => /key|token|secret|auth|pass|credential|cookie/i.test(name);
