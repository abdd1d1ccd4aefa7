import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { describeFailure } from '../../base/failure';
import { plural } from '../../base/text';
import { listStaged } from '../../workspace/changes/overlay';
import type { StagingArea } from '../../workspace/changes/staging-area';
import { printable } from '../../workspace/tools/files';
import type { Linear } from './linear';
import { type Passage, rankPassages, type Source } from './passages';

const MAX_PASSAGES = 8;
const MAX_LINEAR_DOCUMENTS = 10;
const MAX_FILES = 3_000;
const MAX_TOTAL_LENGTH = 10_000_000;

const DOCUMENT = /\.(md|mdx|markdown|rst|adoc)$|(^|\/)(readme|contributing)(\.txt)?$|(^|\/)docs?\/.*\.txt$/i;

/** The documents of the repository or of Linear. `gap` tells the model what was not searched. */
interface Documents {
  sources: Source[];
  gap?: string;
}

export function searchDocsTool(linear: Linear, area: StagingArea): Tool {
  return defineTool({
    name: 'search_docs',
    description: "Search the repository's docs and Linear's documents by keywords. Cite the passages that you use.",
    input: z.object({ query: z.string().trim().min(1) }),
    readOnly: true,
    prepare({ query }, signal) {
      const line = { verb: 'Searched docs', subject: query };
      return {
        line,
        async run() {
          const places = await Promise.all([repositoryDocs(linear, area, signal), linearDocs(linear, query, signal)]);
          // Ranking the redacted text keeps a query from spelling a secret out.
          const sources = places
            .flatMap((place) => place.sources)
            .map((source) => ({ ...source, text: linear.secrets.redact(source.text) }));
          const passages = await rankPassages(sources, query, MAX_PASSAGES);
          const found = passages.map(cited).join('\n\n') || 'No passage matches. Try other words, or search_files.';
          const gaps = places.flatMap(({ gap }) => (gap ? [`[${gap}]`] : []));
          return {
            content: [found, ...gaps].join('\n\n'),
            line: { ...line, remark: plural(passages.length, 'passage') },
          };
        },
      };
    },
  });
}

function cited({ source, firstLine, lastLine, text }: Passage, index: number): string {
  return `[${index + 1}] ${source.cite(firstLine, lastLine)}\n${text.trimEnd()}`;
}

async function repositoryDocs({ secrets }: Linear, area: StagingArea, signal: AbortSignal): Promise<Documents> {
  const { workspace } = area;
  if (workspace.rootNames().length === 0)
    return { sources: [], gap: 'No trusted folder is open, so no file was searched.' };
  const { files, texts } = await listStaged(area, undefined, signal);
  const documents = files
    .map((file) => ({ file, name: workspace.nameOf(file) }))
    .filter((place) => DOCUMENT.test(place.name) && !secrets.withholds(place))
    .sort((a, b) => a.name.split('/').length - b.name.split('/').length);

  const sources: Source[] = [];
  let length = 0;
  for (const [index, { file, name }] of documents.entries()) {
    signal.throwIfAborted();
    if (index === MAX_FILES || length > MAX_TOTAL_LENGTH) {
      return { sources, gap: `${plural(documents.length - index, 'deeper document')} not searched. Use search_files.` };
    }
    // The workspace refuses a link, a binary file and one past its size limit.
    const text = texts.get(file) ?? (await workspace.read(file).catch(() => undefined))?.text ?? '';
    length += text.length;
    const cite: Source['cite'] = (first, last) => `${printable(name)}:${first}${last > first ? `-${last}` : ''}`;
    sources.push({ title: name.replace(/\.\w+$/, ''), text, cite });
  }
  return { sources };
}

async function linearDocs(linear: Linear, query: string, signal: AbortSignal): Promise<Documents> {
  try {
    const documents = await (await linear.tracker()).searchDocuments(query, MAX_LINEAR_DOCUMENTS, signal);
    return {
      sources: documents.map(({ title, url, content }) => ({ title, text: content, cite: () => `${title}, ${url}` })),
    };
  } catch (error) {
    signal.throwIfAborted();
    return { sources: [], gap: `Linear’s documents were not searched. ${describeFailure(error).message}` };
  }
}
