import { type InputBlock, textBlock } from '../agent/model';
import { Failure } from '../base/failure';
import type { Secrets } from '../workspace/secrets/secrets';

/** Something that goes with a message, such as a selection or an image. */
export interface Attachment {
  label: string;
  content: InputBlock[];
  /** The file that it was taken from, if any. */
  source?: Parameters<Secrets['withholds']>[0];
}

export const redactBlocks = (content: InputBlock[], secrets: Secrets): InputBlock[] =>
  content.map((block) => (block.type === 'text' ? textBlock(secrets.redact(block.text.toWellFormed())) : block));

export function refuseIfSecret({ source }: Pick<Attachment, 'source'>, secrets: Secrets): void {
  if (!source || !secrets.withholds(source)) return;
  const name = source.name.slice(source.name.lastIndexOf('/') + 1);
  throw new Failure('refused', `${name} may hold secrets, so it is not sent to the model.`);
}
