import { escapeRegExp } from '../regexp';
import { isEnvFile } from '../secrets/names';
import type { Job } from './jobs';

const OVERRIDE = 'If it cannot be done another way, run it again with access "unsandboxed", which asks the user.';

const SIGNS: [RegExp, string][] = [
  [
    /read-only file system|\bEROFS\b|operation not permitted|\bEPERM\b|resource busy|\bEBUSY\b/i,
    "It allows writes only to the workspace, $TMPDIR and package caches, and not to git's or the editor's settings. Only a command that calls git itself can stage or commit.",
  ],
  [
    /permission denied|\bEACCES\b|\bE401\b|\bENEEDAUTH\b|could not read Username|unable to locate credentials|failed to sign|couldn't load public key/i,
    "It hides secret files and the user's credentials, such as SSH and signing keys and registry tokens.",
  ],
  [
    /\bEAI_AGAIN\b|\bENETUNREACH\b|network is unreachable|could not resolve host|failure in name resolution/i,
    'It lets a program reach other machines only through $HTTPS_PROXY.',
  ],
  [
    /docker\.sock|docker daemon|\.s\.PGSQL|mysqld?\.sock/i,
    'It hides the Unix sockets of other programs, such as Docker.',
  ],
];

export interface Denial {
  /** A program's own error can look like a denial, so only some are certain. */
  isCertain: boolean;
  explanation: string;
}

/** What the sandbox had to do with this output, and what to do about it. */
export function explainDenial(job: Job, output: string, nameOf: (file: string) => string): Denial | undefined {
  if (!job.sandbox) return undefined;
  const outcome = job.outcome();
  const hasFailed = outcome?.type === 'exited' && outcome.code !== 0;
  const hosts = job.blockedHosts();
  const mentioned = job.sandbox.hidden.filter((file) => mentions(`${job.request.command}\n${output}`, file));
  const hasEnvTrouble =
    hasFailed && /environment variable|(?<!\.)\benv\b|\b[A-Z]+(_[A-Z]+)+\b.* (not set|missing|required)/.test(output);
  const envFiles = (hasEnvTrouble ? job.sandbox.hidden : mentioned).filter(isEnvFile);
  const otherFiles = mentioned.filter((file) => !isEnvFile(file));
  // A pipe or a later command can hide the failure from the exit code.
  const signs = SIGNS.filter(([sign], index) => (hasFailed || !outcome || index === 0) && sign.test(output));
  const list = (files: string[]): string => files.slice(0, 5).map(nameOf).join(', ');

  const notes = [
    hosts.length > 0 &&
      `The sandbox blocked connections to ${hosts.join(', ')}. The user can allow a host in the setting throughline.commands.allowedHosts.`,
    envFiles.length > 0 &&
      `The sandbox hides ${list(envFiles)}. If the program needs it, run it again with access "env_files", which asks the user.`,
    otherFiles.length > 0 && `The sandbox hides ${list(otherFiles)}, which may hold secrets.`,
    hasFailed &&
      /\/tmp\/.*no such file|ENOENT.*\/tmp\//i.test(output) &&
      'Only $TMPDIR lasts between commands, not /tmp.',
  ].filter((note) => note !== false);
  if (notes.length === 0 && signs.length > 0) notes.push('The sandbox may be the cause.', ...signs.map(([, it]) => it));
  if (notes.length === 0) return undefined;
  const canOverride = envFiles.length === 0 || hosts.length > 0;
  return {
    isCertain: hasFailed && (hosts.length > 0 || mentioned.length > 0 || /read-only file system/i.test(output)),
    explanation: [...notes, ...(canOverride ? [OVERRIDE] : [])].join(' '),
  };
}

function mentions(text: string, file: string): boolean {
  const name = escapeRegExp(file.slice(file.lastIndexOf('/') + 1));
  return new RegExp(`(?<![\\w.-])${name}(?![\\w-]|\\.\\w)`).test(text);
}
