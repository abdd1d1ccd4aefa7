import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Failure } from '../../base/failure';
import type { FileFormat } from '../workspace';

/** Turns bytes into text and back, under the editor's names for encodings. Decoding drops a BOM. */
export interface Encodings {
  /** The encoding that the user would see the file in. A new file has no bytes. */
  of(file: string, bytes: Uint8Array | undefined): Promise<string>;
  decode(bytes: Uint8Array, encoding: string): Promise<string>;
  encode(text: string, encoding: string): Promise<Uint8Array>;
}

const BY_BOM = { 'utf-8': 'utf8bom', 'utf-16le': 'utf16le', 'utf-16be': 'utf16be' };

/** For a host with no editor to ask: UTF-8, or what a BOM says. */
export const unicodeEncodings: Encodings = {
  of(_file, bytes) {
    const bom = bytes && getBOMEncoding(bytes);
    return Promise.resolve(bom ? BY_BOM[bom] : 'utf8');
  },
  decode: (bytes) => Promise.resolve(legacyHookDecode(bytes)),
  encode(text, encoding) {
    if (encoding === 'utf8') return Promise.resolve(Buffer.from(text));
    const bytes = Buffer.from(`\ufeff${text}`, encoding === 'utf8bom' ? 'utf8' : 'utf16le');
    return Promise.resolve(encoding === 'utf16be' ? bytes.swap16() : bytes);
  },
};

export function hasBom(bytes: Uint8Array): boolean {
  return getBOMEncoding(bytes) !== null;
}

/** The editor always gives UTF-16 a BOM, also in a file that had none. */
export async function encodeAs(text: string, { encoding, bom }: FileFormat, encodings: Encodings): Promise<Uint8Array> {
  const bytes = await encodings.encode(text, encoding);
  const isUnwanted = !bom && encoding !== 'utf8' && encoding.startsWith('utf') && hasBom(bytes);
  return isUnwanted ? bytes.subarray(encoding === 'utf8bom' ? 3 : 2) : bytes;
}

/** Encoders turn what they cannot express into "?" without a word, so the result is read back. */
export async function encodeExactly(
  name: string,
  text: string,
  format: FileFormat,
  encodings: Encodings,
): Promise<Uint8Array> {
  const bytes = await encodeAs(text, format, encodings);
  const readBack = await encodings.decode(bytes, format.encoding);
  if (readBack === text) return bytes;
  let at = 0;
  while (at < text.length && text[at] === readBack[at]) at++;
  const code = (text.codePointAt(at) ?? 0).toString(16).toUpperCase().padStart(4, '0');
  throw new Failure(
    'refused',
    `${name} is saved as ${format.encoding}, which cannot hold the character U+${code}. Use an escape or another character.`,
  );
}

export function undecodable(name: string, text: string, { encoding }: FileFormat): Failure {
  const at = text.indexOf('\ufffd');
  const where = at < 0 ? '' : ` (line ${text.slice(0, at).split('\n').length})`;
  return new Failure(
    'refused',
    `${name} has bytes that are not valid ${encoding}${where}, and an edit would damage them. ` +
      'The user can reopen it with its real encoding, set files.encoding, or convert it to UTF-8.',
  );
}
