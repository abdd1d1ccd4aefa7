import { statfs } from 'node:fs/promises';
import { Failure } from '../base/failure';
import { unlessMissing } from '../base/storage/files';
import { shorten } from '../base/text';

// A fault of the machine, the network or the sandbox says nothing about the work. It is thrown, and never recorded as
// the result of a check.

/** A command that ran out of room has often removed its half-written files by the time that we look. */
const FULL_BELOW_BYTES = { atRest: 4_000_000, afterComplaint: 1_000_000_000 };
const NO_ROOM = /\bENOSPC\b|\bEDQUOT\b|no space left on device|disk quota|disk is full/i;

/** What package managers say of a download that failed. A test's own connection errors read differently. */
const NO_DOWNLOAD = new RegExp(
  `^.*(${[
    /npm (ERR!|error) (network|code (E5\d\d|E429|ECONN\w+|ETIMEDOUT|EAI_AGAIN|ENOTFOUND))/,
    /ERR_PNPM_(META_FETCH_FAIL|FETCH_5\d\d)|trouble with your network connection|YN0001: .*RequestError/,
    /Retrying \(Retry\(total=0.*connection broken|Failed to fetch: `https?:|ReadTimeoutError: HTTPS/,
    /Get "https:.*\/@v\/.*": |spurious network error \(1 tr|Could not transfer artifact|Could not (GET|HEAD) 'https/,
    /Could not (reach host|fetch specs from)/,
  ]
    .map(({ source }) => source)
    .join('|')}).*$`,
  'm',
);

/** `unavailable` is tried again by itself, and `refused` waits for the user. */
export const machineFault = (kind: 'unavailable' | 'refused', message: string): Failure =>
  new Failure(kind, message, { code: 'machine' });

/** Throws if a disk that holds one of the folders is full. `complaint` is what something that just failed has said. */
export async function assertRoom(folders: string[], complaint = ''): Promise<void> {
  const least = FULL_BELOW_BYTES[NO_ROOM.test(complaint) ? 'afterComplaint' : 'atRest'];
  for (const folder of folders) {
    const disk = await unlessMissing(statfs(folder));
    // Some file systems give no figures at all.
    if (disk && disk.blocks > 0 && disk.bavail * disk.bsize < least)
      throw machineFault('unavailable', `The disk that holds ${folder} is full. Free some space.`);
  }
}

export function assertDownloaded(command: string, log: string): void {
  const line = NO_DOWNLOAD.exec(log)?.[0].trim();
  if (line) throw machineFault('unavailable', `The network failed ${command}: ${shorten(line, 300)}`);
}

export function closedPortsFault(command: string, ports: string[]): Failure {
  const fix = `Allow it with throughline run --allow-port ${ports[0] ?? ''}, or under Throughline: Project Commands.`;
  return machineFault('refused', `${command} needs port ${ports.join(', ')}, which the sandbox keeps closed. ${fix}`);
}
