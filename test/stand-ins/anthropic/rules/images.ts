import { rejectIf, Rejection } from '../errors';
import type { Model } from '../models';
import { blocksOf, type Prompt } from '../request';

type Size = [width: number, height: number];

function jpegSize(bytes: Buffer): Size {
  const isFrame = (marker: number) => marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker);
  let at = 2;
  while (!isFrame(bytes.readUInt8(at + 1))) at += 2 + bytes.readUInt16BE(at + 2);
  return [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
}

function webpSize(bytes: Buffer): Size {
  const kind = bytes.toString('latin1', 12, 16);
  if (kind === 'VP8X') return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (kind === 'VP8 ') return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  const bits = bytes.readUInt32LE(21);
  return [(bits & 0x3fff) + 1, ((bits >> 14) & 0x3fff) + 1];
}

const formats = {
  'image/png': { magic: '\x89PNG', size: (bytes: Buffer): Size => [bytes.readUInt32BE(16), bytes.readUInt32BE(20)] },
  'image/gif': { magic: 'GIF8', size: (bytes: Buffer): Size => [bytes.readUInt16LE(6), bytes.readUInt16LE(8)] },
  'image/jpeg': { magic: '\xff\xd8', size: jpegSize },
  'image/webp': { magic: 'RIFF', size: webpSize },
};

function longestSide(type: keyof typeof formats, data: string, path: string) {
  const bytes = Buffer.from(data, 'base64');
  const { magic, size } = formats[type];
  const unreadable = new Rejection(`${path}: the data is not a valid ${type} image`, 'media_processing_failed');
  if (bytes.toString('latin1', 0, magic.length) !== magic) throw unreadable;
  try {
    return Math.max(...size(bytes));
  } catch {
    throw unreadable;
  }
}

export function checkImages(prompt: Prompt, model: Model) {
  const images = blocksOf(prompt).flatMap(({ block, path }) =>
    (block.type === 'tool_result' ? block.content : [block]).flatMap((inner) =>
      inner.type === 'image' ? [{ source: inner.source, path }] : [],
    ),
  );
  const most = model.contextWindow === 200_000 ? 100 : 600;
  rejectIf(images.length > most, `A request may hold at most ${most} images`);

  const limit = images.length > 20 ? 2000 : 8000;
  for (const { source, path } of images) {
    if (source.type !== 'base64') continue;
    rejectIf(source.data.length > 10 * 2 ** 20, `${path}: image exceeds the 10 MB maximum`);
    rejectIf(
      longestSide(source.media_type, source.data, path) > limit,
      `${path}: image dimensions exceed the maximum of ${limit} pixels`,
      'image_dimensions_too_large',
    );
  }
}
