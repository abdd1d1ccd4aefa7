/** A file byte for byte. For a link, the bytes are where it leads. */
export interface FileState {
  bytes: Uint8Array;
  mode: number;
  isLink: boolean;
}

export const PLAIN_MODE = 0o644;

export const isExecutable = ({ mode, isLink }: FileState): boolean => !isLink && (mode & 0o100) !== 0;

/** As git compares files: of the mode, only whether it can be run counts. Undefined means no file. */
export function sameState(a: FileState | undefined, b: FileState | undefined): boolean {
  if (!a || !b) return a === b;
  return a.isLink === b.isLink && isExecutable(a) === isExecutable(b) && Buffer.compare(a.bytes, b.bytes) === 0;
}

/** The file's text, or undefined for a link and for anything that is not plain UTF-8. */
export function textIn({ bytes, isLink }: FileState): string | undefined {
  if (isLink || bytes.includes(0)) return undefined;
  const text = Buffer.from(bytes).toString();
  return Buffer.from(text).equals(bytes) ? text : undefined;
}
