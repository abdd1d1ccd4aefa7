import type { VNode } from 'preact';
import { imageId } from '../../protocol/images';
import { send } from '../host';

export function openImage(source: string): void {
  void imageId(source).then((id) => send({ type: 'openImage', id }));
}

/** Thumbnails, each of which opens at full size in the editor. */
export function Images({ images, alt }: { images: string[]; alt: string }): VNode | null {
  if (images.length === 0) return null;
  return (
    <div class="images">
      {images.map((source) => (
        <button class="image" title="Open at full size" onClick={() => openImage(source)}>
          <img src={source} alt={alt} />
        </button>
      ))}
    </div>
  );
}
