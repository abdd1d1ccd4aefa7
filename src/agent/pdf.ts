import { PDFDocument } from '@cantoo/pdf-lib';
import { Failure } from '../base/failure';
import { plural } from '../base/text';
import { type InputBlock, textBlock } from './model';

// Load this file with import(): it brings a PDF library.
// History cannot be changed later, so a PDF is checked here. One request holds at most 100 pages and 32 MB.

const MAX_PAGES = 20;
const MAX_BYTES = 4_000_000;

interface Pages {
  first?: number;
  last?: number;
}

/** The pages as the model accepts them: as many as fit, and a line that says which those are. */
export async function pdfBlocks(
  name: string,
  bytes: Uint8Array,
  { first = 1, last = Infinity }: Pages,
): Promise<InputBlock[]> {
  const { document, count } = await open(name, bytes);
  const wanted = Math.min(count, last) - first + 1;
  if (wanted < 1) throw new Failure('refused', `${name} has ${plural(count, 'page')}. Ask for a range inside it.`);
  for (let pages = Math.min(wanted, MAX_PAGES); pages >= 1; pages = Math.floor(pages / 2)) {
    const part = pages === count ? bytes : await extract(document, first, pages);
    if (part.length > MAX_BYTES) continue;
    const rest = pages < wanted ? ` Go on with start_line ${first + pages}, which counts pages here.` : '';
    const source = {
      type: 'base64',
      media_type: 'application/pdf',
      data: Buffer.from(part).toString('base64'),
    } as const;
    return [
      textBlock(`${name}, pages ${first} to ${first + pages - 1} of ${count}.${rest}`),
      // The estimate of a request's cost reads the number of pages from here.
      { type: 'document', source, context: plural(pages, 'page') },
    ];
  }
  throw new Failure('too_long', `Page ${first} of ${name} alone is over 4 MB, which is too much for the model.`);
}

async function open(name: string, bytes: Uint8Array): Promise<{ document: PDFDocument; count: number }> {
  try {
    const document = await PDFDocument.load(bytes, { ignoreEncryption: true, updateMetadata: false });
    if (document.isEncrypted) throw new Failure('refused', `${name} is encrypted, so the model cannot read it.`);
    return { document, count: document.getPageCount() };
  } catch (error) {
    throw error instanceof Failure ? error : new Failure('refused', `${name} is damaged, or is not a PDF.`);
  }
}

async function extract(document: PDFDocument, first: number, pages: number): Promise<Uint8Array> {
  const part = await PDFDocument.create({ updateMetadata: false });
  const indices = Array.from({ length: pages }, (_, index) => first - 1 + index);
  for (const page of await part.copyPages(document, indices)) part.addPage(page);
  return part.save();
}
