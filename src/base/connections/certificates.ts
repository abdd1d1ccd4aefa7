import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import envPaths from 'env-paths';
import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { describeFailure } from '../failure';
import { hasCode, shortKey } from '../storage/files';
import { writePrivateFileSync } from '../storage/whole-files';
import { needsFix } from './failures';

export const SYSTEM_LISTS = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/cert.pem',
];
export const THE_SETTING = 'The setting throughline.network.certificates';
const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Certificates alone are taken, so a private key in the same file goes nowhere. Windows exports one as DER. */
function certificatesIn(file: string): string[] {
  const bytes = readFileSync(file);
  return legacyHookDecode(bytes).match(PEM) ?? [new X509Certificate(bytes).toString()];
}

/** Throws a failure that names the `source` if its file gives none. */
export function certificatesNamedBy(source: string, given: string): string[] {
  // Never from the current folder, where a repository could put its own.
  const file = resolve(homedir(), given.replace(/^~(?=[/\\])/, '.'));
  try {
    return certificatesIn(file).map((pem) => new X509Certificate(pem).toString());
  } catch (error) {
    const isUnread = error instanceof Error && 'syscall' in error;
    const cause = isUnread ? `cannot be read (${describeFailure(error).message})` : 'holds no certificate';
    const problem = hasCode(error, 'ENOENT') ? 'does not exist' : cause;
    throw needsFix('certificate', `${source} names ${file}, which ${problem}.`);
  }
}

/** A variable is shared with other programs, which pass over a file that is gone. */
function ifReadable(file: string): string[] {
  try {
    return certificatesIn(file);
  } catch {
    return [];
  }
}

/** Node's authorities, the system's and the user's. Any list that is given to a program replaces its own. */
export function trustedCertificates(setting: string, inVariables: readonly string[]): string[] {
  // It is slow to load, and only needed with a certificate of the user's.
  const tls = process.getBuiltinModule('node:tls');
  const system = (tls as { getCACertificates?: (kind: 'system') => string[] }).getCACertificates?.('system') ?? [];
  const own = [
    ...[...SYSTEM_LISTS, ...inVariables].flatMap(ifReadable),
    ...(setting ? certificatesNamedBy(THE_SETTING, setting) : []),
  ];
  // The lists overlap, with their lines broken in different places.
  return [
    ...new Map([...tls.rootCertificates, ...system, ...own].map((pem) => [pem.replace(/\s/g, ''), pem])).values(),
  ];
}

/** Gives the path of a file with these certificates. It is among the caches, as commands cannot see the data folder. */
export function bundleOf(certificates: readonly string[]): string {
  const text = `${certificates.join('\n')}\n`;
  const file = join(envPaths('throughline', { suffix: '' }).cache, `authorities-${shortKey(text)}.crt`);
  if (existsSync(file)) return file;
  try {
    writePrivateFileSync(file, text, { flush: true });
  } catch (error) {
    throw needsFix('certificate', `Your certificates could not be saved. ${describeFailure(error).message}`);
  }
  return file;
}
