import { readlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { entriesIn } from '../draft/tree';

export interface Address {
  host: string;
  port: number;
}

export interface Listener extends Address {
  /** How a process's list of open files names it. */
  socket: string;
}

/** The kernel's spelling of the addresses that cover loopback, and where each can be reached. */
const REACHED_AT: Record<string, string[]> = {
  '00000000': ['127.0.0.1'],
  '0100007F': ['127.0.0.1'],
  '0000000000000000FFFF00000100007F': ['127.0.0.1'],
  '00000000000000000000000001000000': ['::1'],
  '00000000000000000000000000000000': ['127.0.0.1', '::1'],
};

/** The loopback addresses that something listens on, in the network of that process. */
export async function listeners(pid: number | 'self'): Promise<Listener[]> {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/${pid}/net/${name}`, 'latin1').catch(() => '')),
  );
  const rows = tables.join('').matchAll(/: (\w+):(\w{4}) \w+:\w{4} 0A (?:\S+ +){5}(\d+)/g);
  return [...rows].flatMap(([, address = '', port = '', inode = '']) =>
    (REACHED_AT[address] ?? []).map((host) => ({ host, port: parseInt(port, 16), socket: `socket:[${inode}]` })),
  );
}

/** What the processes of a sandbox have open. `pid` is its first one. */
export function openInSandbox(pid: number): Set<string> {
  const proc = `/proc/${pid}/root/proc`;
  const descriptors = entriesIn(proc)
    .filter(({ name }) => /^\d+$/.test(name))
    .flatMap(({ name }) => entriesIn(`${proc}/${name}/fd`).map((it) => `${proc}/${name}/fd/${it.name}`));
  return new Set(
    descriptors.flatMap((path) => {
      try {
        return readlinkSync(path);
      } catch {
        return [];
      }
    }),
  );
}
