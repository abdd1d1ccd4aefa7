import { inflateSync } from 'node:zlib';
import { rejectIf } from '../errors';
import type { Model } from '../models';
import { blocksOf, type Prompt } from '../request';

/** A PDF's objects as text, with those that are packed into streams. */
function objectsOf(data: string) {
  const text = Buffer.from(data, 'base64').toString('latin1');
  const packed = [...text.matchAll(/\/ObjStm[^]*?stream\r?\n([^]*?)endstream/g)];
  return text + packed.map(([, bytes]) => inflateSync(Buffer.from(bytes!, 'latin1')).toString('latin1')).join('');
}

export const pagesIn = (data: string) => objectsOf(data).match(/\/Type\s*\/Page\b/g)?.length ?? 0;

export function checkPdfs(prompt: Prompt, model: Model) {
  let pages = 0;
  for (const { block, path } of blocksOf(prompt)) {
    for (const inner of block.type === 'tool_result' ? block.content : [block]) {
      if (inner.type !== 'document' || inner.source.type !== 'base64') continue;
      const data = String(inner.source.data);
      const text = Buffer.from(data, 'base64').toString('latin1');
      rejectIf(inner.source.media_type !== 'application/pdf', `${path}: media_type must be application/pdf`);
      rejectIf(text.includes('/Encrypt'), `${path}: The PDF specified is password protected.`);
      rejectIf(!text.startsWith('%PDF-') || pagesIn(data) === 0, `${path}: The PDF specified was not valid.`);
      pages += pagesIn(data);
    }
  }
  const most = model.contextWindow < 1_000_000 ? 100 : 600;
  rejectIf(pages > most, `A maximum of ${most} PDF pages may be provided.`);
}
