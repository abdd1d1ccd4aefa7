import { escapeRegExp } from '../../base/regexp';
import { isEnvFile } from '../../workspace/secrets/names';
import type { Denied } from '../types';
import { hasFailed, type Job } from './jobs';

const OUTSIDE = 'If it cannot be done another way, run it again with access "unsandboxed", which asks the user.';
const MAX_NAMES = 5;

const askFor = (what: string): string => `If it is needed, run it again with ${what}, which asks the user.`;

const DENIALS: Record<Exclude<Denied['kind'], 'secret_file'>, (names: string, first: string) => string> = {
  host: (names) =>
    `The sandbox blocked connections to ${names}. The user can allow a host in the setting throughline.commands.allowedHosts.`,
  port: (names, first) =>
    `The sandbox refused a connection to port ${names}, where a server of the user's listens. ${askFor(`allow "${first}"`)}`,
  folder: (names, first) =>
    `The sandbox hides ${names}, which is outside the workspace. ${askFor(`allow ${JSON.stringify(first)}`)}`,
  credential: (names) => `The sandbox hides ${names}, which may hold the user's credentials. ${OUTSIDE}`,
  real_path: (names) =>
    `The draft is a copy at another path, so the sandbox hides ${names}. Use a relative path, or else access "workspace".`,
  registry_write: (names) => `The sandbox uses the user's login for ${names} only to download. ${OUTSIDE}`,
  git: () =>
    'The sandbox gave it a copy of the git directory, so the user’s branches and commits are unchanged. Only a command that calls git itself, with access "workspace", can change them.',
};

/** What an overlay answers when a folder from below it is renamed, or another user's file is changed. */
export const OVERLAY_REFUSAL = /\bEXDEV\b|cross-device link|\bEOVERFLOW\b|too large for defined data type/i;

/** What programs say when they meet the sandbox, though they may say it for other reasons too. */
const SIGNS: [RegExp, string][] = [
  [
    /read-only file system|\bEROFS\b|operation not permitted|\bEPERM\b|resource busy|\bEBUSY\b/i,
    `It allows writes only to the workspace, the home folder and $TMPDIR, and not to git's or the editor's real settings. ${OUTSIDE}`,
  ],
  [
    OVERLAY_REFUSAL,
    'Run it again, with no background command running: the draft then becomes a full copy, without what you installed or built in it. If that fails too, use access "workspace".',
  ],
  [
    /permission denied \(publickey|could not read Username|unable to locate credentials|failed to sign|couldn't load public key/i,
    `It hides the user's credentials, such as SSH and signing keys. ${OUTSIDE}`,
  ],
  [
    /\bENETUNREACH\b|network is unreachable/i,
    'It reaches other machines only by name, and only those in the setting throughline.commands.allowedHosts.',
  ],
  [
    /docker\.sock|docker daemon|\.s\.PGSQL|mysqld?\.sock/i,
    `It hides the Unix sockets of other programs, such as Docker. ${OUTSIDE}`,
  ],
  [
    /OSStatus -26276|com\.apple\.trustd/,
    `It denies macOS's certificate service, which Go needs to download, since that service can reach any host. ${OUTSIDE}`,
  ],
];

interface Denial {
  /** A program's own error can look like a denial, so only some are certain. */
  isCertain: boolean;
  explanation: string;
}

/** What the sandbox had to do with this output, and what to do about it. */
export function explainDenial(job: Job, output: string, nameOf: (file: string) => string): Denial | undefined {
  if (job.target === 'unsandboxed') return undefined;
  const failed = hasFailed(job);
  const list = (names: string[]): string => names.slice(0, MAX_NAMES).join(', ');
  const namesOf = (kind: string): string[] => job.denied().flatMap((it) => (it.kind === kind ? it.name : []));
  const denied = Object.entries(DENIALS).flatMap(([kind, explain]) => {
    const names = namesOf(kind);
    return names[0] === undefined ? [] : explain(list(names), names[0]);
  });

  const { files, variables } = job.hidden();
  const text = `${job.request.command}\n${output}`;
  const mentioned = files.filter(
    (file) => namesOf('secret_file').includes(file) || mentions(text, file.slice(file.lastIndexOf('/') + 1)),
  );
  const hasEnvTrouble =
    failed && /environment variable|(?<!\.)\benv\b|\b[A-Z]+(_[A-Z]+)+\b.* (not set|missing|required)/.test(output);
  const envFiles = (hasEnvTrouble ? files : mentioned).filter(isEnvFile).map(nameOf);
  const otherFiles = mentioned.filter((file) => !isEnvFile(file));
  const missedVariables = variables.filter((name) => mentions(text, name));

  const notes = [
    ...denied,
    envFiles.length > 0 && `The sandbox hides ${list(envFiles)}. ${askFor('access "env_files"')}`,
    otherFiles.length > 0 &&
      `The sandbox hides ${list(otherFiles.map(nameOf))}, which may hold secrets. ${askFor(`allow ${JSON.stringify(otherFiles[0])}`)}`,
    missedVariables.length > 0 &&
      `The sandbox unsets ${list(missedVariables)}, which may hold a credential. ${OUTSIDE}`,
  ].filter((note) => note !== false);
  const isCertain = failed && (denied.length > 0 || /read-only file system/i.test(output));

  const signs = failed || !job.outcome() ? SIGNS.filter(([sign]) => sign.test(output)) : [];
  if (signs.length > 0) notes.push('The sandbox may be the cause.', ...signs.map(([, it]) => it));
  return notes.length > 0 ? { isCertain, explanation: notes.join(' ') } : undefined;
}

function mentions(text: string, name: string): boolean {
  return new RegExp(`(?<![\\w.-])${escapeRegExp(name)}(?![\\w-]|\\.\\w)`).test(text);
}
