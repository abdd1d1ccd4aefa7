import type { Invocation } from '../types';
import { discardsWork } from './git-calls';

/** The first words of a call, such as `npm test`. */
export type Prefix = string[];

const names = (list: string): Set<string> => new Set(list.split(/\s+/));

const HAS_SUBCOMMANDS = names(`git gh npm pnpm yarn bun deno npx pnpx bunx cargo go dotnet swift mix make just task
  gradle gradlew mvn mvnw pip pip3 uv uvx poetry pipenv conda bundle rake rails composer docker podman kubectl helm
  terraform brew apt apt-get`);
const TAKES_ANOTHER_NAME = names('run run-script exec x dlx compose tool');

const INTERPRETERS = 'sh bash zsh dash fish node tsx ts-node python ruby perl php java';
const RUNS_ANY_CODE = names(`${INTERPRETERS} eval`);

/** These run or destroy whatever their arguments name, so no shorter prefix than the whole call is offered. */
const DOES_ANYTHING = names(`${INTERPRETERS} awk sed find xargs env
  sudo doas su ssh eval exec command builtin source . time timeout nohup nice watch trap alias hash set shopt read
  printf test let rm mv cp dd tee chmod chown ln kill pkill killall curl wget`);

const DELETES = names('rm unlink shred truncate rimraf');

const HARMLESS_VARIABLE = /^(CI|NODE_ENV|PORT|DEBUG|NO_COLOR|FORCE_COLOR|TZ|LANG|LC_ALL)=/;
const VARIABLE = /^\w+=/;

/** Options with which an everyday program, such as `git show`, writes a file or runs another program. */
const SIDE_DOOR =
  /^(--(output|exec|ext-diff|pre|upload-pack|receive-pack|open-files-in-pager|script-shell|node-options)|-exec(dir)?|-delete)(=|$)/;
const HAS_SIDE_DOORS = names('git rg npm pnpm yarn');

/**
 * The prefixes that would have to be allowed, besides `allowed`, for these calls to run without asking. Undefined if
 * one of the calls has no prefix that is safe to offer.
 */
export function missingPrefixes(calls: readonly Invocation[], allowed: readonly Prefix[]): Prefix[] | undefined {
  // A prefix such as `git checkout` may have been allowed for its harmless uses.
  if (calls.some(discardsWork)) return undefined;
  const missing: Prefix[] = [];
  for (const call of calls.map(withoutHarmlessVariables)) {
    if (staysInFolder(call) || [...allowed, ...missing].some((prefix) => covers(prefix, call))) continue;
    const prefix = prefixOf(call);
    if (!prefix || !covers(prefix, call) || destroys(call)) return undefined;
    missing.push(prefix);
  }
  return missing;
}

/** Whether the call can remove work that is in no commit, which Undo cannot bring back. */
export function destroys(call: Invocation): boolean {
  return discardsWork(call) || DELETES.has(programOf(call)) || (programOf(call) === 'find' && call.includes('-delete'));
}

export function showPrefix(prefix: Prefix): string {
  return prefix.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word))).join(' ');
}

function withoutHarmlessVariables(call: Invocation): Invocation {
  const first = call.findIndex((word) => !HARMLESS_VARIABLE.test(word ?? ''));
  return call.slice(Math.max(first, 0));
}

function staysInFolder([program, folder, ...rest]: Invocation): boolean {
  return program === 'cd' && rest.length === 0 && folder !== undefined && !/^[/-]|(^|\/)\.\.(\/|$)/.test(folder);
}

function covers(prefix: Prefix, call: Invocation): boolean {
  const rest = call.slice(prefix.length);
  if (rest.length > 0 && doesAnything(prefix)) return false;
  // A word such as `--output={m,}` or `$(echo --output=m)` is known only when it runs.
  const options = rest.includes('--') ? rest.slice(0, rest.indexOf('--')) : rest;
  if (options.includes(undefined) && HAS_SIDE_DOORS.has(programOf(prefix))) return false;
  return prefix.every((word, index) => word === call[index]) && !rest.some((word) => SIDE_DOOR.test(word ?? ''));
}

/** Also an interpreter behind a launcher, as in `npx tsx` or `uv run python`. */
function doesAnything(words: Invocation): boolean {
  const program = programOf(words);
  const launches = HAS_SUBCOMMANDS.has(program) && words.some((word) => RUNS_ANY_CODE.has(programOf([word])));
  return launches || DOES_ANYTHING.has(program);
}

/** `python` for `A=1 /usr/bin/python3.12 x`. */
function programOf(call: Invocation): string {
  const path = call.find((word) => !VARIABLE.test(word ?? '')) ?? '';
  return path.slice(path.lastIndexOf('/') + 1).replace(/(?<=^python)[\d.]+$/, '');
}

function prefixOf(call: Invocation): Prefix | undefined {
  const program = programOf(call);
  const next = call.findIndex((word) => !VARIABLE.test(word ?? '')) + 1;
  let length = next;
  if (HAS_SUBCOMMANDS.has(program)) length += TAKES_ANOTHER_NAME.has(call[next] ?? '') ? 2 : 1;
  // A bare `git` or `npm run` would allow everything that can follow it.
  if (length === 0 || length > call.length) return undefined;
  const hasOptionFirst = call.slice(next, length).some((word) => word?.startsWith('-'));
  const start = call.slice(0, length);
  const words = doesAnything(start) || program === 'cd' || hasOptionFirst ? call : start;
  return words.every((word) => word !== undefined) ? words : undefined;
}
