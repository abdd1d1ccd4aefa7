import * as z from 'zod';
import type { ApprovalRequest } from '../../agent/approval';
import type { ToolLine } from '../../agent/journal/entries';
import { textBlock } from '../../agent/model';
import { defineTool, type PreparedCall, type Report, type Tool, type ToolOutput } from '../../agent/tool';
import { Failure } from '../../base/failure';
import { paragraphs } from '../../base/markdown';
import { shorten } from '../../base/text';
import { untilAborted } from '../../base/waiting';
import type { ToolScope } from '../../workspace/tools/toolbox';
import { isLocal, webAddress } from '../addresses';
import type { Step } from '../checks/check';
import { StepFailure } from '../step-failure';
import { describePage, jpegBlock, takePageEvents } from './reports';
import { prepareSave } from './save';
import type { BrowserSession } from './session';

const GLANCE_BYTES = 5000;
const READ_BYTES = 40_000;

const input = z.object({
  action: z.enum([
    'open',
    'click',
    'type',
    'press',
    'expect',
    'expect_no',
    'read',
    'screenshot',
    'allow',
    'save_check',
    'replay',
  ]),
  url: z.string().optional(),
  target: z.string().optional(),
  text: z.string().optional(),
  fresh: z.boolean().optional(),
  name: z.string().optional(),
  serve: z.string().optional(),
  port: z.int().optional(),
});
type Input = z.infer<typeof input>;

const ORIGINS = {
  chat: 'allow url: ask for a blocked origin. localhost needs no asking.',
  run: 'Only localhost opens. allow is refused: nobody can approve it.',
};

const describe = (
  origins: string,
): string => `Use a real browser. Results show the page's accessibility tree, console errors and failed requests.
open url (fresh: new profile and recording). click target; type text into target (or pick an option); press the key in text. A target is a line of the tree, as in: button "Save".
expect / expect_no: wait until text is shown / gone. read: the whole tree, or its lines with text. screenshot.
${origins}
save_check name, serve: save the steps since fresh as a regression check. serve is the command that starts the app on $PORT; give port only if the app cannot take one.
replay name (default: all): run saved checks, each on its own server.`;

export type PrepareReplay = (name: string | undefined, signal: AbortSignal, report: Report) => Promise<PreparedCall>;

interface Call {
  scope: ToolScope;
  session: BrowserSession;
  signal: AbortSignal;
  canAsk: boolean;
}

/** `canAsk` is false in a run, where nobody can allow an origin. */
export function browserTool(
  scope: ToolScope,
  session: BrowserSession,
  prepareReplay: PrepareReplay,
  canAsk = true,
): Tool {
  return defineTool({
    name: 'browser',
    description: describe(canAsk ? ORIGINS.chat : ORIGINS.run),
    input,
    readOnly: false,
    onlyLooks: ({ action }) => ['open', 'read', 'screenshot', 'expect', 'expect_no', 'allow'].includes(action),
    prepare(given, signal, report) {
      const call = { scope, session, signal, canAsk };
      const need = (field: 'url' | 'target' | 'text' | 'name' | 'serve'): string => required(given, field);
      const stepCall = (step: Step, verb: string, subject: string): PreparedCall => {
        const line = { verb, subject: shorten(scope.secrets.redact(subject), 200) };
        return { line, run: () => perform(call, step, line) };
      };

      switch (given.action) {
        case 'open':
          return prepareOpen(call, addressIn(need('url')), given.fresh ?? false);
        case 'click':
          return stepCall({ click: need('target') }, 'Clicked', need('target'));
        case 'type':
          return stepCall(
            { type: need('text'), into: need('target') },
            'Typed',
            `${need('text')} into ${need('target')}`,
          );
        case 'press':
          return stepCall({ press: need('text') }, 'Pressed', need('text'));
        case 'expect':
          return stepCall({ expect: need('text') }, 'Expected', need('text'));
        case 'expect_no':
          return stepCall({ expect_no: need('text') }, 'Expected no', need('text'));
        case 'read':
          return { line: { verb: 'Read the page' }, run: () => untilAborted(read(call, given.text), signal) };
        case 'screenshot':
          return { line: { verb: 'Took a screenshot' }, run: () => untilAborted(screenshot(call), signal) };
        case 'allow':
          return prepareAllow(call, addressIn(need('url')));
        case 'save_check':
          return prepareSave(scope, session, { name: need('name'), serve: need('serve'), port: given.port });
        case 'replay':
          return prepareReplay(given.name, signal, report);
      }
    },
  });
}

function required(given: Input, field: 'url' | 'target' | 'text' | 'name' | 'serve'): string {
  const value = given[field];
  const mayBeBlank = given.action === 'type' && field === 'text';
  if (value !== undefined && (mayBeBlank || value.trim())) return value;
  throw new Failure('refused', `${given.action} needs ${field}. Call browser again with it.`);
}

function addressIn(text: string): URL {
  const url = webAddress(text);
  if (url) return url;
  throw new Failure(
    'refused',
    'The browser opens only whole http(s) addresses, such as http://localhost:3000/. To see a file, serve its folder.',
  );
}

/** `run` goes ahead at once on this machine and on an allowed origin, and elsewhere after the user agrees. */
function askingFor(url: URL, { session }: Call, line: ToolLine, run: () => Promise<ToolOutput>): PreparedCall {
  if (isLocal(url) || session.origins.has(url.origin)) return { line, run };
  const approval: ApprovalRequest = {
    kind: 'origin',
    title: `Let the browser reach ${url.host}?`,
    fields: [{ name: 'url', label: 'Address', value: url.href, control: 'code' }],
    choices: [{ id: 'chat', label: 'Allow in this chat' }],
    caution: 'The agent, and any page that it opens, can then send data to this site.',
  };
  return {
    line,
    approval,
    run() {
      session.origins.add(url.origin);
      return run();
    },
  };
}

function prepareOpen(call: Call, url: URL, fresh: boolean): PreparedCall {
  const line = { verb: 'Open', subject: url.href.replace(/^https?:\/\/|\/$/g, '') };
  return askingFor(url, call, line, async () => {
    await untilAborted(call.session.start(fresh), call.signal);
    call.session.lastSeen = undefined;
    return perform(call, { open: url.href }, { ...line, verb: 'Opened' });
  });
}

function prepareAllow(call: Call, url: URL): PreparedCall {
  const content = `${url.origin} is allowed. Open the page again.`;
  const line = { verb: 'Allow', subject: url.origin };
  return askingFor(url, call, line, () => Promise.resolve({ content, line: { ...line, verb: 'Allowed' } }));
}

async function perform(call: Call, step: Step, line: ToolLine): Promise<ToolOutput> {
  const { scope, session, signal } = call;
  const browser = session.browser();
  const fault = await session.perform(step, signal).catch((error: unknown) => {
    if (error instanceof StepFailure && browser.isOpen()) return error.message;
    throw error;
  });
  // The step is done either way, and a page that is being replaced just now cannot be read.
  const view = await untilAborted(
    browser.read().catch(() => undefined),
    signal,
  );
  const page = view && describePage(view, GLANCE_BYTES, scope.secrets.redact);
  const isNew = fault !== undefined || page === undefined || page !== session.lastSeen;
  session.lastSeen = page;

  const { report, remark } = takePageEvents(browser, call);
  // Said only on opening a page or after a failure, to save tokens.
  const mayBeStale = (fault !== undefined || 'open' in step) && (await scope.area.reviews()).length > 0;
  const content = paragraphs(
    fault ?? ('expect' in step || 'expect_no' in step ? 'As expected.' : 'Done.'),
    mayBeStale && 'Your staged edits are not on disk yet. The page has them only if its server runs on your draft.',
    report,
    !browser.isOpen() && 'The page stopped responding, so the browser was closed.',
    isNew ? page : 'The page is unchanged.',
  );
  return { content, isError: fault !== undefined, line: { ...line, remark } };
}

async function read(call: Call, text = ''): Promise<ToolOutput> {
  const { redact } = call.scope.secrets;
  const browser = call.session.browser();
  const view = await browser.read();
  const lines = redact(view.outline)
    .split('\n')
    .filter((line) => line.toLowerCase().includes(text.toLowerCase()));
  const outline = lines.length > 0 ? lines.join('\n') : `No line holds "${text}".`;
  const report = takePageEvents(browser, call).report || 'No new console errors or failed requests.';
  return { content: paragraphs(report, describePage({ ...view, outline }, READ_BYTES, redact)) };
}

async function screenshot({ scope, session }: Call): Promise<ToolOutput> {
  const browser = session.browser();
  const { url, outline } = await browser.read();
  if (scope.secrets.redact(outline) !== outline) {
    throw new Failure('refused', 'The page shows a secret, which a picture cannot hide. Use read instead.');
  }
  return { content: [textBlock(url), jpegBlock(await browser.screenshot())] };
}
