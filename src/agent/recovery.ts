import type { Agent } from './agent';
import { summarise } from './compaction';
import type { Entry, Limitation } from './journal/entries';
import { historyOf } from './journal/history';
import { entriesSince } from './journal/journal';
import { hasImage, isThinking, limitationsIn } from './limitations';
import type { Refusal } from './model';
import { RequestRefused } from './request';
import { isWebTool } from './web';

/** Each refused tool takes one request to find. */
const MAX_NAMED = 20;

type Attempt<T> = (tentative: Entry[]) => Promise<T>;

export const canSummarise = (entries: readonly Entry[]): boolean =>
  entriesSince(entries, 'summary').some((entry) => entry.type === 'reply' && entry.kept);

/**
 * Finds a request that the API takes, after it refused one. What it names goes first. Then each likely cause goes in turn,
 * and last the whole history, for a summary. `attempt` keeps the entries that it is given only if the request works, so a
 * refusal that has nothing to do with the conversation leaves it as it was.
 */
export async function recoverFrom<T>(
  first: RequestRefused,
  agent: Agent,
  attempt: Attempt<T>,
  signal: AbortSignal,
): Promise<T> {
  const { entries, header } = agent.journal;
  const blocks = historyOf(entries).flatMap(({ content }) => content);
  const { withoutTools, isPlain } = limitationsIn(entries);
  const tools = header.tools.filter(
    (it) => 'name' in it && ![...withoutTools, ...(agent.requiredTools ?? [])].includes(it.name),
  );
  const names = tools.flatMap((tool) => ('name' in tool ? tool.name : []));
  // Our own tools are the same in every conversation.
  const others = names.filter((name) => isWebTool(name) || name.startsWith('mcp__'));

  function limitationFor(refusal: Refusal): Limitation | undefined {
    if (refusal.about === 'tool') return names.includes(refusal.name) ? { tools: [refusal.name] } : undefined;
    if (refusal.about === 'thinking') return blocks.some(isThinking) ? {} : undefined;
    if (refusal.about === 'images') return blocks.some(hasImage) ? { images: true } : undefined;
    return refusal.about === 'options' && !isPlain ? { options: true } : undefined;
  }

  const withoutOthers = others.length > 0 ? [{ tools: others }] : [];
  // Fewer gateways know it than know search.
  const withoutFetch = others.length > 1 && others.includes('web_fetch') ? [{ tools: ['web_fetch'] }] : [];
  const likely = (['thinking', 'options', 'images'] as const).flatMap((about) => limitationFor({ about }) ?? []);
  const guesses: { limitations: Limitation[]; summarises?: boolean }[] = [
    ...[...likely, ...withoutFetch, ...withoutOthers].map((limitation) => ({ limitations: [limitation] })),
    ...(canSummarise(entries) ? [[], [...likely, ...withoutOthers]] : []).map((limitations) => ({
      limitations,
      summarises: true,
    })),
  ];
  const named = new Map<string, Limitation>();
  let guess: (typeof guesses)[number] | undefined = { limitations: [] };
  let summary: Entry | undefined;

  for (let { refusal } = first; ;) {
    if (refusal.about === 'tool' && agent.requiredTools?.includes(refusal.name)) throw first;
    const limitation = limitationFor(refusal);
    const key = JSON.stringify(limitation);
    if (limitation && !named.has(key) && named.size < MAX_NAMED) named.set(key, limitation);
    else guess = guesses.shift();
    if (!guess) throw first;
    try {
      const limitations = [...named.values(), ...guess.limitations].map(toNote);
      if (guess.summarises) summary ??= await summarise(agent, signal);
      return await attempt(guess.summarises && summary ? [...limitations, SUMMARISED, summary] : limitations);
    } catch (error) {
      if (!(error instanceof RequestRefused)) throw error;
      refusal = error.refusal;
    }
  }
}

const SUMMARISED: Entry = {
  type: 'note',
  content: [],
  label: 'Anthropic refused this chat’s history, so it goes on from a summary',
};

function toNote(limitation: Limitation): Entry {
  const { tools, images, options } = limitation;
  const what = tools
    ? tools.map((name) => (isWebTool(name) ? name.replace('_', ' ') : name)).join(', ')
    : images
      ? 'its images and PDFs'
      : options
        ? 'prompt caching and streamed edits'
        : 'the model’s earlier thinking';
  return {
    type: 'note',
    content: [],
    limitation,
    label: `Anthropic refused the request, so this chat goes on without ${what}`,
  };
}
