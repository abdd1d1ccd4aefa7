import { defuseAddresses } from '../base/addresses';
import { describeFailure } from '../base/failure';
import { MAX_RESULT_BYTES } from '../base/limits';
import { CANNOT_START } from '../base/setup-faults';
import { byteLength, clipToBytes } from '../base/text';
import type { Agent } from './agent';
import { SKIPPED, type ToolLine } from './journal/entries';
import { openCalls, type ToolCall } from './journal/history';
import { entriesSince, type Journal } from './journal/journal';
import { type InputBlock, textBlock } from './model';
import type { PreparedCall, Report, Tool, ToolOutput } from './tool';
import { ADDRESS_TOOLS } from './web';

const CUT_MARK = '\n[Cut at 50 KB. Ask for a smaller part to get the rest.]';

/** Runs one reply's calls and says whether one of them finishes the run. */
export async function runCalls(agent: Agent, calls: readonly ToolCall[], signal: AbortSignal): Promise<boolean> {
  const outputs: Promise<ToolOutput | undefined>[] = [];
  for (const call of calls) {
    const tool = agent.tools.find(({ definition }) => definition.name === call.name);
    if (!tool?.readOnly) await Promise.all(outputs);
    if (signal.aborted) break;
    outputs.push(runCall(agent, tool, call, signal, outputs.at(-1)));
    if (!tool?.readOnly) await Promise.all(outputs);
  }
  return (await Promise.all(outputs)).some((output) => output?.finishes);
}

/** Leaves a stopped call open, for `closeOpenCalls` to answer. */
async function runCall(
  agent: Agent,
  tool: Tool | undefined,
  call: ToolCall,
  signal: AbortSignal,
  previous: Promise<unknown> | undefined,
): Promise<ToolOutput | undefined> {
  let line = plainLine(call);
  let output: ToolOutput;
  try {
    if (!tool) throw new Error(`${call.name} is not available here. Use another tool.`);
    const report: Report = (progress) => agent.onProgress?.({ type: 'working', ...progress });
    const prepared = await tool.prepare(call.input, signal, report, agent);
    line = prepared.line;
    agent.journal.append({ type: 'call', id: call.id, line: redactLine(line, agent) });
    output = await runApproved(agent, prepared, signal);
  } catch (error) {
    if (signal.aborted) return undefined;
    const { message, code } = describeFailure(error);
    if (code === 'cannot_start') line = { ...line, remark: CANNOT_START };
    output = { content: ADDRESS_TOOLS.includes(call.name) ? defuseAddresses(message) : message, isError: true };
  }
  // Results keep the order of their calls, however fast each read was.
  await previous;
  agent.journal.append({
    type: 'result',
    id: call.id,
    content: admit(output.content, agent),
    isError: output.isError ?? false,
    line: redactLine(output.line ?? line, agent),
    ran: output.ran,
    plan: output.plan,
    question: output.question,
  });
  return output;
}

async function runApproved(agent: Agent, prepared: PreparedCall, signal: AbortSignal): Promise<ToolOutput> {
  signal.throwIfAborted();
  if (!prepared.approval) return prepared.run();
  const verdict = await agent.approver.decide(prepared.approval, signal);
  signal.throwIfAborted();
  if (verdict.approved) return prepared.run(verdict);
  return {
    content: `This was declined, so nothing happened. ${verdict.note ?? 'Do not try it again unless asked.'}`,
    line: { ...prepared.line, remark: SKIPPED.declined },
    isError: true,
  };
}

/** Redacts before cutting, so that a cut cannot leave half a secret. */
function admit(content: ToolOutput['content'], { redact }: Agent): InputBlock[] {
  let room = MAX_RESULT_BYTES - CUT_MARK.length;
  const blocks = (typeof content === 'string' ? [textBlock(content)] : content).flatMap((block): InputBlock[] => {
    if (block.type !== 'text') return [block];
    if (room < 0 || !block.text.trim()) return [];
    const whole = redact(block.text.toWellFormed());
    const text = clipToBytes(whole, room);
    const isCut = text.length < whole.length;
    room = isCut ? -1 : room - byteLength(text);
    return [textBlock(isCut ? text + CUT_MARK : text)];
  });
  return blocks.length > 0 ? blocks : [textBlock('(no output)')];
}

function redactLine(line: ToolLine, { redact }: Agent): ToolLine {
  return { ...line, subject: line.subject && redact(line.subject), remark: line.remark && redact(line.remark) };
}

/** For a call that never got as far as saying what it would do. */
function plainLine({ name, input }: ToolCall): ToolLine {
  const file = typeof input === 'object' && input !== null && 'file_path' in input ? input.file_path : undefined;
  const verb = name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');
  return { verb, subject: typeof file === 'string' ? file : undefined };
}

/** Gives each unanswered call an "interrupted" result, since the API needs one for every call. Nothing is run again. */
export function closeOpenCalls(journal: Journal): void {
  const started = entriesSince(journal.entries, 'reply').filter((entry) => entry.type === 'call');
  for (const call of openCalls(journal.entries)) {
    const line = started.find(({ id }) => id === call.id)?.line;
    const text = line
      ? 'Interrupted. Check whether it took effect before you repeat it.'
      : 'Interrupted before it ran.';
    journal.append({
      type: 'result',
      id: call.id,
      content: [textBlock(text)],
      isError: true,
      line: { ...(line ?? plainLine(call)), remark: SKIPPED.interrupted },
    });
  }
}
