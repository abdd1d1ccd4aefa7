import { readFile } from 'node:fs/promises';
import * as z from 'zod';

export const addressSchema = z.object({ host: z.enum(['127.0.0.1', '::1']), port: z.int().min(1).max(65535) });
export type Address = z.infer<typeof addressSchema>;

/** The kernel's spelling of the addresses that cover loopback, and where each can be reached. */
const REACHED_AT: Record<string, Address['host'][]> = {
  '00000000': ['127.0.0.1'],
  '0100007F': ['127.0.0.1'],
  '0000000000000000FFFF00000100007F': ['127.0.0.1'],
  '00000000000000000000000001000000': ['::1'],
  '00000000000000000000000000000000': ['127.0.0.1', '::1'],
};

/** The loopback addresses that something listens on, in this process's network namespace. */
export async function listeners(): Promise<Address[]> {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'latin1').catch(() => '')),
  );
  return [...tables.join('').matchAll(/: (\w+):(\w{4}) \w+:\w{4} 0A /g)].flatMap(([, address = '', port = '']) =>
    (REACHED_AT[address] ?? []).map((host) => ({ host, port: parseInt(port, 16) })),
  );
}
