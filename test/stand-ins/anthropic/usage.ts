import { rejectIf } from './errors';
import type { Model } from './models';
import { blocksOf, type Prompt } from './request';
import { pagesIn } from './rules/pdfs';
import { digest, essence } from './signatures';

type Marker = { ttl?: '5m' | '1h' } | null | undefined;

const imageTokens = 1500;
const lookBack = 20;

/** About four characters to a token, with a flat price for each image, and for each page of a PDF. */
export function countTokens(item: object) {
  let images = 0;
  const json =
    JSON.stringify(item, (_key, value) => {
      if (value?.media_type === 'application/pdf') return void (images += pagesIn(value.data));
      return value?.type === 'image' ? void images++ : value;
    }) ?? '';
  return Math.ceil(json.length / 4) + images * imageTokens;
}

/** Tools, system and messages in the order in which they are cached, each with the running hash and token count. */
function positionsOf(prompt: Prompt, model: Model) {
  let hash = digest(model.id);
  let tokens = 0;
  return [...prompt.tools, ...prompt.system, ...blocksOf(prompt).map(({ block }) => block)].map((item) => {
    const seen = essence(item);
    hash = digest(hash, seen);
    tokens += countTokens(seen);
    const inner = item.type === 'tool_result' ? item.content : [];
    const markers = [...inner, item].flatMap((part) => ('cache_control' in part && part.cache_control) || []);
    return { hash, tokens, markers: markers as NonNullable<Marker>[] };
  });
}

const ttlOf = (marker: Marker) => marker?.ttl ?? '5m';

function checkMarkers(explicit: Marker[], onLastBlock: Marker, automatic: Marker) {
  const all = automatic ? [...explicit, automatic] : explicit;
  rejectIf(all.length > 4, `A maximum of 4 blocks with cache_control may be provided. Found ${all.length}.`);
  rejectIf(
    automatic && onLastBlock && ttlOf(automatic) !== ttlOf(onLastBlock),
    'cache_control: the top-level ttl differs from that of the last block',
  );
  rejectIf(all.map(ttlOf).join().includes('5m,1h'), 'cache_control: a 1h marker must not come after a 5m one');
}

/** Checks the prompt's size and cache markers. `charge` then gives its usage and fills the cache. */
export function measure(prompt: Prompt, model: Model) {
  const positions = positionsOf(prompt, model);
  const last = positions.at(-1)!;
  const explicit = positions.flatMap(({ markers }) => markers);
  checkMarkers(explicit, last.markers.at(-1), prompt.cache_control);
  rejectIf(
    last.tokens > model.contextWindow,
    `prompt is too long: ${last.tokens} tokens > ${model.contextWindow} maximum`,
  );
  if (prompt.cache_control) last.markers.push(prompt.cache_control);

  return function charge(cache: Set<string>) {
    const marked = positions.filter(({ markers, tokens }) => markers.length && tokens >= model.cacheMinimum);
    const reachable = marked.flatMap((mark) => positions.slice(0, positions.indexOf(mark) + 1).slice(-lookBack - 1));
    const read = Math.max(0, ...reachable.filter(({ hash }) => cache.has(hash)).map(({ tokens }) => tokens));
    const written = (marked.at(-1)?.tokens ?? 0) - read;
    const lastHourly = marked.findLast(({ markers }) => markers.some((marker) => marker.ttl === '1h'));
    const hourly = Math.max(0, (lastHourly?.tokens ?? 0) - read);
    for (const { hash } of marked) cache.add(hash);
    return {
      input_tokens: last.tokens - read - written,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
      cache_creation: { ephemeral_5m_input_tokens: written - hourly, ephemeral_1h_input_tokens: hourly },
    };
  };
}
