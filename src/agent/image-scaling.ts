import { Failure } from '../base/failure';
import type { Image } from './image';

// Past 20 images in a conversation the API takes none with a longer edge, and history cannot be changed later.
const MAX_EDGE = 2000;
const MAX_BYTES = 3_000_000;
const MAX_PIXELS = 100_000_000;

const MEDIA_TYPES: Partial<Record<string, Image['mediaType']>> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};

const unreadable = (): Failure => new Failure('refused', 'The file is not a PNG, JPEG, GIF or WebP image.');

async function measure(bytes: Uint8Array): Promise<{ mediaType: Image['mediaType']; width: number; height: number }> {
  const { imageSize } = await import('image-size');
  try {
    const { type = '', width, height } = imageSize(bytes);
    const mediaType = MEDIA_TYPES[type];
    if (mediaType) return { mediaType, width, height };
  } catch {
    // Reported below, like a format that we do not show.
  }
  throw unreadable();
}

/** Reads an image. The bytes decide its type, since the API refuses one whose stated type is wrong. */
export async function readImage(bytes: Uint8Array): Promise<Image> {
  return { mediaType: (await measure(bytes)).mediaType, base64: Buffer.from(bytes).toString('base64') };
}

/** The image as the model accepts it: untouched if it is small enough, else scaled down. */
export async function fitImage(bytes: Uint8Array): Promise<Image> {
  const { mediaType, width, height } = await measure(bytes);
  const scale = Math.min(1, MAX_EDGE / Math.max(width, height));
  if (scale === 1 && bytes.length <= MAX_BYTES) return readImage(bytes);
  if (mediaType === 'image/webp' || width * height > MAX_PIXELS) {
    throw new Failure('too_long', `The image (${width} × ${height}) is too large for the model.`);
  }
  const { Jimp } = await import('./jimp');
  const image = await Jimp.fromBuffer(Buffer.from(bytes)).catch(() => Promise.reject(unreadable()));
  image.resize({ w: Math.max(1, Math.round(width * scale)), h: Math.max(1, Math.round(height * scale)) });
  const png = await image.getBuffer('image/png');
  return readImage(png.length <= MAX_BYTES ? png : await image.getBuffer('image/jpeg', { quality: 80 }));
}
