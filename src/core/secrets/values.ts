import type { SecretValue } from './redaction';

// NAME=value, "name": "value", name: value and .npmrc's //host/:name=value, also in a comment or with export in front.
const ASSIGNMENT = /([\w.-]{1,80})["']?[ \t]*[:=][ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|(?!\/\/)([^\n]*))/g;
const URL_PASSWORD = /:\/\/[^\s:@/]*:([^\s/]+)@/g;
const NETRC_PASSWORD = /\bpassword[ \t]+([^\s=:]\S*)/g;
const TOKEN = /[\w+-][\w+/-]{19,}={0,2}/g;

const SECRET_NAME =
  /secret|token|passw|passphrase|pass$|pwd|key$|key_base|apikey|credential|auth$|private|salt|pepper/i;
const ABOUT_A_SECRET = /_(header|name|type|file|path|dir|algorithm|issuer|audience|prefix|provider|scopes?)$/i;
const PUBLIC_NAME = /^(next_public|public|vite|react_app|expo_public)_|public_?key|publishable/i;
// Words that are the usual local stand-ins for a password. Hiding them would blank them all over the code.
const EVERYDAY =
  /^(true|false|localhost|(my|your|test|dev)?[_-]?(password|secret|token|key)|change[_-]?me|postgres(ql)?|mongodb|example|default|development|production|staging|testing|enabled|disabled|required|optional|undefined|\d{1,7}|[\d.]+[a-z]{1,7}|\d+(\.\d+){3}|(?<same>.)\k<same>+)$/i;
const PATH_OR_REFERENCE = /^(\.{0,2}\/[\w./-]+\.\w+$|\.{1,2}\/|~\/|\$[{(]|\$[A-Z_]+$|<.*>$|[a-z+]+:\/\/)/;
const MIN_LENGTH = 6;

/** The values in a secret file that look like secrets: by their name, their place in a URL, or their randomness. */
export function secretValuesIn(fileText: string): SecretValue[] {
  return fileText.split(/\r\n?|\n/).flatMap((line) => {
    const assignments = [...line.matchAll(ASSIGNMENT)].map(([, name = '', doubleQuoted, singleQuoted, bare = '']) => ({
      name,
      value: doubleQuoted ?? singleQuoted ?? bare.replace(/\s#.*/, '').trim(),
    }));
    const name = assignments[0]?.name.slice(0, 40) ?? 'secret';
    if (PUBLIC_NAME.test(name) && !/secret|private|passw/i.test(name)) return [];

    const named = assignments.filter(
      (it) => SECRET_NAME.test(it.name) && !ABOUT_A_SECRET.test(it.name) && !PATH_OR_REFERENCE.test(it.value),
    );
    const passwords = [...line.matchAll(URL_PASSWORD), ...line.matchAll(NETRC_PASSWORD)].map((match) => match[1] ?? '');
    // A line of a private key can end in "=", which is no assignment.
    const hasName = assignments.some((it) => /[^=]/.test(it.value));
    const tokens = (line.replaceAll('\\n', ' ').match(TOKEN) ?? []).filter(looksRandom);
    return [...named, ...[...passwords, ...tokens].map((value) => ({ name: hasName ? name : 'secret', value }))].filter(
      ({ value }) => value.length >= MIN_LENGTH && !EVERYDAY.test(value),
    );
  });
}

/** Names and paths switch between letters, digits and case far less often than generated strings do. */
function looksRandom(token: string): boolean {
  const switches = token.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g)?.length ?? 0;
  return switches >= Math.max(4, token.length / (/\d/.test(token) ? 7 : 4));
}

export function variableNamesIn(envText: string): string[] {
  // The lines of a quoted value are not variables, whatever they look like.
  const unquoted = envText.replace(/=\s*("(?:[^"\\]|\\.)*"|'[^']*')/gs, '=');
  const names = [...unquoted.matchAll(/^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=/gm)].map(
    (match) => match[1] ?? '',
  );
  return [...new Set(names)].filter((name) => !looksRandom(name));
}
