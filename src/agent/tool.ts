import * as z from 'zod';
import { Failure } from '../base/failure';
import type { ApprovalRequest, Consent } from './approval';
import type { Cap } from './caps';
import type { PlanStep, Question, Ran, ToolLine } from './journal/entries';
import type { Journal } from './journal/journal';
import type { InputBlock, Model, ToolDefinition, Tuning } from './model';

export interface ToolOutput {
  content: string | InputBlock[];
  /** Replaces the line that was shown while the tool ran. */
  line?: ToolLine;
  isError?: boolean;
  /** For a command that is evidence about the staged changes. */
  ran?: Ran;
  /** Replaces the agent's checklist. */
  plan?: PlanStep[];
  /** Ends the turn, which then waits for the answer. */
  question?: Question;
  /** Ends the run once every call of this reply has its result. */
  finishes?: boolean;
}

/** A call that is ready to run. Its `approval`, if any, must be granted first, and the loop enforces that. */
export type PreparedCall =
  | { line: ToolLine; approval?: undefined; run(): Promise<ToolOutput> }
  | { line: ToolLine; approval: ApprovalRequest; run(consent: Consent): Promise<ToolOutput> };

/** Shown while a slow call runs: what it is doing or waiting for, and the latest of its output, already redacted. */
export type Report = (progress: { activity?: string; output?: string }) => void;

/** The agent that makes a call, for a tool that has another agent work on its account. */
export interface Caller {
  model: Model;
  tuning?: Tuning;
  journal: Journal;
  caps?: readonly Cap[];
  redact: (text: string) => string;
}

export interface Tool {
  definition: ToolDefinition & { name: string };
  /** Reads may run together. Everything else runs in order. */
  readOnly: boolean;
  /** For one that is not `readOnly`: whether this call leaves all as it is, and so may run under "Plan first". */
  onlyLooks?(input: unknown): boolean | Promise<boolean>;
  /** Has no side effect. To refuse, throw a `Failure` that tells the model what to do next. */
  prepare(input: unknown, signal: AbortSignal, report: Report, caller: Caller): PreparedCall | Promise<PreparedCall>;
}

type InputSchema = Extract<ToolDefinition, { input_schema: unknown }>['input_schema'];

interface ToolSpec<Input> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  readOnly: boolean;
  onlyLooks?(input: Input): boolean | Promise<boolean>;
  prepare(input: Input, signal: AbortSignal, report: Report, caller: Caller): PreparedCall | Promise<PreparedCall>;
}

export function defineTool<Input>(spec: ToolSpec<Input>): Tool {
  let schema: InputSchema | undefined;
  return {
    definition: {
      name: spec.name,
      description: spec.description,
      // Otherwise the API holds a long argument, such as a file, back until it is whole.
      ...(!spec.readOnly && { eager_input_streaming: true }),
      // Tools are made for each run, and only a conversation's first asks for this.
      get input_schema() {
        return (schema ??= schemaOf(spec.input));
      },
    },
    readOnly: spec.readOnly,
    onlyLooks(input) {
      const parsed = spec.input.safeParse(input);
      // Wrong arguments run nothing, and the model should hear what is wrong with them.
      return !parsed.success || (spec.onlyLooks?.(parsed.data) ?? false);
    },
    prepare(input, signal, report, caller) {
      const parsed = spec.input.safeParse(input);
      const unknown = unknownArguments(spec.input, input);
      if (parsed.success && unknown.length === 0) return spec.prepare(parsed.data, signal, report, caller);
      const mistakes = [...unknown, ...(parsed.error ? [z.prettifyError(parsed.error)] : [])];
      throw new Failure('refused', `Fix the arguments and call ${spec.name} again.\n${mistakes.join('\n')}`);
    },
  };
}

/** Parsing drops what it does not know, and the call would then do something else than was asked. */
function unknownArguments(schema: z.core.$ZodType, value: unknown, path = ''): string[] {
  if (typeof value !== 'object' || value === null) return [];
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodNullable)
    return unknownArguments(schema.unwrap(), value, path);
  if (schema instanceof z.ZodPipe) return unknownArguments(schema.in, value, path);
  if (schema instanceof z.ZodArray && Array.isArray(value))
    return value.flatMap((item, index) => unknownArguments(schema.element, item, `${path}${index}.`));
  if (!(schema instanceof z.ZodObject) || schema.def.catchall || Array.isArray(value)) return [];
  const known = new Map(Object.entries<z.core.$ZodType>(schema.shape));
  return Object.entries(value).flatMap(([name, given]) => {
    const inner = known.get(name);
    if (inner) return unknownArguments(inner, given, `${path}${name}.`);
    return given === null ? [] : `✖ There is no argument "${path}${name}". There are: ${[...known.keys()].join(', ')}`;
  });
}

function schemaOf(input: z.ZodType): InputSchema {
  const { properties, required } = z.toJSONSchema(input, {
    io: 'input',
    // zod spells out the bounds of every integer, which costs tokens and tells the model nothing.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { type: 'object', properties, required };
}
