import { isAlias, isNode, isScalar, LineCounter, parseDocument, stringify, visit } from 'yaml';
import * as z from 'zod';
import { Failure } from '../../base/failure';
import { isLocal, webAddress } from '../addresses';
import type { Check, Step } from './check';

// Load this file with import(): it brings the YAML library.

const CHECK_VERSION = '1';
const QUOTING = 'Quote text that holds ": " or starts with a symbol.';

const text = z.string('must be text');
const filled = text.trim().min(1, 'is empty');

const stepSchema = z.union(
  [
    z.strictObject({ open: filled }),
    z.strictObject({ click: filled }),
    z.strictObject({ type: text, into: filled }),
    z.strictObject({ press: filled }),
    z.strictObject({ expect: filled }),
    z.strictObject({ expect_no: filled }),
  ],
  `must be one of open, click, type with into, press, expect or expect_no, then a colon and text. ${QUOTING.slice(0, -1)}`,
);

const origin = filled.transform((address) => webAddress(address)?.origin).pipe(z.string('must be an http(s) origin'));

const checkSchema = z.strictObject({
  version: z.literal(CHECK_VERSION, `must be ${CHECK_VERSION}. A higher one needs a newer Throughline`),
  serve: z.string('must be the command that serves the app, such as npm start').trim().min(1, 'is empty'),
  port: z
    .string()
    .refine((port) => /^[1-9]\d*$/.test(port) && Number(port) < 65_536, 'must be a number from 1 to 65535')
    .transform(Number)
    .optional(),
  origins: z.array(origin, 'must be a list').default([]),
  steps: z.array(stepSchema, 'must be a list, with a dash before each step'),
});

const refuse = (message: string): Failure => new Failure('refused', message);

/** Text copied from a page or a chat brings no-break spaces and code fences. Every line keeps its number. */
const unpasted = (source: string): string =>
  source
    .replace(/\r\n?/g, '\n')
    .replaceAll('\u00a0', ' ')
    .replace(/^```\w*$/gm, '');

export function parseCheck(source: string): Check {
  const lineCounter = new LineCounter();
  const at = (offset = 0): string => `Line ${lineCounter.linePos(offset).line}:`;
  // The failsafe schema keeps every value as it was typed: 1.50 and 007 are text that a page shows, not numbers.
  const document = parseDocument(unpasted(source), { schema: 'failsafe', lineCounter, prettyErrors: false });
  const [mistake] = [...document.errors, ...document.warnings];
  if (mistake)
    throw refuse(
      `${at(mistake.pos[0])} this is not valid YAML. ${mistake.message}. ${mistake.code === 'TAB_AS_INDENT' ? 'Use spaces.' : QUOTING}`,
    );
  // YAML would read `expect: Order #12` as "Order" and `&more here` as "here", and the check would quietly prove less.
  visit(document, (_, node) => {
    if (isAlias(node) || (isScalar(node) && (node.anchor ?? node.tag)))
      throw refuse(`${at(node.range?.[0])} ${QUOTING}`);
    if (isScalar(node) && node.type === 'PLAIN' && /^[^\s#]/.test(node.comment ?? '')) {
      throw refuse(`${at(node.range?.[0])} a # starts a comment. Quote the text, or put a space after the #.`);
    }
  });

  const parsed = checkSchema.safeParse(document.toJS());
  if (parsed.success) {
    const { serve, port, origins, steps } = parsed.data;
    return assertReplayable({ serve, port, origins, steps });
  }

  const [{ path, message, code } = { path: [], message: '' }] = parsed.error.issues;
  if (path.length === 0) {
    throw refuse(
      `${code === 'unrecognized_keys' ? `${message}. ` : ''}A check has version, serve and steps, and may have port and origins.`,
    );
  }
  const node = document.getIn(path, true);
  const subject =
    path[0] === 'steps' && path.length === 2 ? 'a step' : String(path.findLast((key) => typeof key === 'string'));
  throw refuse(
    isNode(node) ? `${at(node.range?.[0])} ${subject} ${message}.` : `${subject} is missing. It ${message}.`,
  );
}

function assertReplayable(check: Check): Check {
  const [first] = check.steps;
  // Text is also absent from a blank page and from an error page, so expect_no alone proves nothing.
  if (!check.steps.some((step) => 'expect' in step)) {
    throw refuse('A check with no expect step cannot fail. Expect some text that shows the feature working.');
  }
  if (!first || !('open' in first)) throw refuse('The first step must open a page, such as open: /');
  for (const step of check.steps) if ('open' in step) assertOpenable(step, check);
  return check;
}

function assertOpenable({ open }: Extract<Step, { open: string }>, { port, origins }: Check): void {
  if (/^\/(?![/\\])/.test(open)) return;
  const url = /^https?:\/\//i.test(open) ? webAddress(open) : undefined;
  if (!url) throw refuse(`open: ${open} must be a path in the app, such as /login, or an http(s) address.`);
  if (!isLocal(url) && !origins.includes(url.origin)) throw refuse(`open: ${open} needs ${url.origin} under origins.`);
  if (isLocal(url) && port === undefined) {
    throw refuse(
      `open: ${open} names a port, but each replay gets a free one. Open ${url.pathname} instead, or set port.`,
    );
  }
}

/** Refuses a check that could not be read back and replayed. */
export function formatCheck({ serve, port, origins, steps }: Check): string {
  const content = {
    version: Number(CHECK_VERSION),
    serve,
    port,
    origins: origins.length > 0 ? origins : undefined,
    steps,
  };
  const source = stringify(content, { lineWidth: 0, singleQuote: true, aliasDuplicateObjects: false });
  parseCheck(source);
  return source;
}

/** The line, counted from 0, on which a step begins. */
export function lineOfStep(source: string, step: number): number {
  const lineCounter = new LineCounter();
  const node = parseDocument(unpasted(source), { lineCounter }).getIn(['steps', step - 1], true);
  return isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line - 1 : 0;
}
