import { rejectIf } from '../errors';
import { blocksOf, isServerResult, type PlacedBlock, type Prompt } from '../request';

interface Turn {
  role: PlacedBlock['role'];
  blocks: PlacedBlock[];
}

function turnsOf(prompt: Prompt) {
  const turns: Turn[] = [];
  for (const placed of blocksOf(prompt)) {
    const last = turns.at(-1);
    if (last?.role === placed.role) last.blocks.push(placed);
    else turns.push({ role: placed.role, blocks: [placed] });
  }
  return turns;
}

function checkCalls(turns: Turn[]) {
  const seen = new Set<string>();
  const unanswered = new Map<string, string>();
  const requireAnswers = () => {
    const [path] = unanswered.values();
    const ids = [...unanswered.keys()].join(', ');
    rejectIf(path, `${path}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${ids}`);
  };

  for (const { role, blocks } of turns) {
    for (const { block, path } of blocks) {
      if (block.type === 'tool_result') {
        const id = block.tool_use_id;
        rejectIf(!unanswered.delete(id), `${path}: unexpected \`tool_use_id\` in \`tool_result\` block: ${id}`);
        rejectIf(block.is_error && !block.content.length, `${path}: content cannot be empty if \`is_error\` is true`);
        rejectIf(
          block.is_error && block.content.some(({ type }) => type !== 'text'),
          `${path}: all content must be type \`text\` if \`is_error\` is true`,
        );
        rejectIf(block.status && block.is_error !== undefined, `${path}: \`status\` cannot be sent with \`is_error\``);
      } else if (block.type === 'tool_use') {
        rejectIf(seen.has(block.id), `${path}: \`tool_use\` ids must be unique`);
        seen.add(block.id);
        unanswered.set(block.id, path);
      } else if (role !== 'assistant') requireAnswers();
    }
    if (role !== 'assistant') requireAnswers();
  }
  requireAnswers();
}

/** Returns the ids of the searches whose results the next response owes. */
function checkSearches(turns: Turn[]) {
  const pending = new Set<string>();
  for (const { role, blocks } of turns) {
    const owed = [...pending];
    for (const { block, path } of blocks) {
      if (isServerResult(block)) {
        const id = block.tool_use_id;
        rejectIf(!pending.delete(id), `${path}: unexpected \`tool_use_id\` in \`${block.type}\` block: ${id}`);
      } else if (block.type !== 'tool_result') {
        const id = owed.find((id) => pending.has(id));
        const rule = role === 'assistant' ? 'its result must come first' : 'only `tool_result` blocks may follow it';
        rejectIf(id, `${path}: \`server_tool_use\` ${id} has no result yet, so ${rule}`);
        if (block.type === 'server_tool_use') pending.add(block.id);
      }
    }
  }
  return [...pending];
}

function checkSystemTurns(turns: Turn[]) {
  turns.forEach(({ role, blocks }, index) => {
    const before = turns[index - 1]?.blocks.at(-1);
    rejectIf(
      role === 'system' && before?.role !== 'user' && !isServerResult(before?.block),
      `${blocks[0]?.path}: a system message must follow a user turn or a server tool's result`,
    );
  });
}

/** `paused` says that the server itself paused at this very point. Returns the ids of the pending searches. */
export function checkPairing(prompt: Prompt, paused: boolean) {
  const turns = turnsOf(prompt);
  checkCalls(turns);
  checkSystemTurns(turns);
  const pending = checkSearches(turns);
  for (const { block } of blocksOf(prompt)) {
    if (block.type !== 'server_tool_use' || !pending.includes(block.id)) continue;
    const isDeclared = prompt.tools.some(({ name }) => name === block.name);
    rejectIf(!isDeclared, `tools: ${block.name} must stay declared while a search is pending`);
  }

  const last = turns.at(-1)?.blocks.at(-1);
  rejectIf(
    last?.role === 'assistant' && !pending.length && !isServerResult(last.block) && !paused,
    'This model does not support assistant message prefill. The conversation must end with a user message.',
  );
  return pending;
}
