import type { ProjectFile } from './project-file';
import { fingerprintOf, parseSpec, type Spec } from './spec/spec';
import { normalised } from './titles';

/**
 * Whether the file at `path` is our own copy of an earlier wording of `spec`, which nobody has edited since. That goes
 * by content, since an unsaved tab has no lasting name, and the same tab may hold another spec by now.
 */
export function isOutdatedCopy(file: ProjectFile | undefined, spec: Spec, path: string, text: string): boolean {
  const entry = file?.throughline?.specs.find((it) => it.path === path);
  if (!entry?.isCopy || entry.fingerprint !== fingerprintOf(text)) return false;
  const earlier = parseSpec({ name: path, text }, (it) => it);
  return [titlesIn, wordPairsIn].some((partsOf) => {
    const [before, now] = [partsOf(earlier), new Set(partsOf(spec))];
    return before.length > 0 && before.filter((part) => now.has(part)).length * 2 >= before.length;
  });
}

const titlesIn = ({ features }: Spec): string[] => features.map(({ title }) => normalised(title));

/** Each two neighbouring words. Only features count, since specs that began as the template share the rest. */
function wordPairsIn({ features, text }: Spec): string[] {
  const own = features.map(({ title, description }) => `${title} ${description}`).join(' ');
  const words = normalised(own || text.replace(/<!--[^]*?-->|<[^<>]*>/g, ' ')).split(' ');
  return words.slice(1).map((word, index) => `${words[index] ?? ''} ${word}`);
}
