import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import { imageBlock } from '../agent/image';
import { fitImage } from '../agent/image-scaling';
import { type InputBlock, textBlock } from '../agent/model';
import { describeFailure } from '../base/failure';

const MAX_IMAGES = 3;

function textOf(block: Exclude<ContentBlock, { type: 'image' }>): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource_link':
      return `${block.name}: ${block.uri}`;
    case 'resource':
      return `${block.resource.uri}\n${'text' in block.resource ? block.resource.text : '[Binary content is left out.]'}`;
    case 'audio':
      return '[Audio is left out.]';
  }
}

async function fittedBlock(base64: string): Promise<InputBlock> {
  try {
    return imageBlock(await fitImage(Buffer.from(base64, 'base64')));
  } catch (error) {
    return textBlock(`[An image is left out. ${describeFailure(error).message}]`);
  }
}

/** One text and a few images that the model is sure to accept, however many blocks the server sent. */
export async function toBlocks(result: CallToolResult, redact: (text: string) => string): Promise<InputBlock[]> {
  const images = result.content.filter((block) => block.type === 'image');
  const texts = result.content.filter((block) => block.type !== 'image').map(textOf);
  if (texts.length === 0 && result.structuredContent) texts.push(JSON.stringify(result.structuredContent));
  if (images.length > MAX_IMAGES) texts.unshift(`[Only ${MAX_IMAGES} of ${images.length} images are shown.]`);
  const shown = await Promise.all(images.slice(0, MAX_IMAGES).map(({ data }) => fittedBlock(data)));
  return [textBlock(redact(texts.join('\n'))), ...shown];
}
