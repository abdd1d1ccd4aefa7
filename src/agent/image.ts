import type { InputBlock } from './model';

export interface Image {
  mediaType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';
  base64: string;
}

export function imageBlock({ mediaType, base64 }: Image): InputBlock {
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data: base64 } };
}
