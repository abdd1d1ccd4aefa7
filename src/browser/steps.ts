import type { ElementHandle } from 'puppeteer-core/internal/api/ElementHandle.js';
import type { Page } from 'puppeteer-core/internal/api/Page.js';
import type { SerializedAXNode as AxNode } from 'puppeteer-core/internal/cdp/Accessibility.js';
import { _keyDefinitions, type KeyInput } from 'puppeteer-core/internal/common/USKeyboardLayout.js';
import { describeFailure, Failure } from '../base/failure';
import { sleep } from '../base/waiting';
import type { Step } from './checks/check';
import { findLines, type Line, linesOf, showsText } from './outline';
import { StepFailure } from './step-failure';

const LOAD_TIMEOUT_MS = 30_000;
const RETRY_MS = 100;
const KEY_NAMES: Partial<Record<string, string>> = { ctrl: 'control', cmd: 'meta', esc: 'escape', return: 'enter' };

interface StepContext {
  /** The newest tab, which a step itself may change. */
  page(): Promise<Page>;
  patienceMs: number;
  signal: AbortSignal;
}

/** The little of the DOM that the code below uses inside the page. */
interface PageElement {
  tagName: string;
  type?: string;
  value: string;
  readOnly?: boolean;
  isContentEditable: boolean;
  options: Iterable<{ label: string; value: string }>;
  labels?: Iterable<PageElement> | null;
  ownerDocument: { getSelection(): { selectAllChildren(element: PageElement): void } };
  select?(): void;
  contains(other: unknown): boolean;
  dispatchEvent(event: Event): boolean;
  getRootNode(): { elementFromPoint(x: number, y: number): PageElement | null };
  getClientRects(): Iterable<{ x: number; y: number; width: number; height: number }>;
  scrollIntoView(options: object): void;
}

export async function treeOf(page: Page): Promise<AxNode> {
  const root = await page.accessibility.snapshot({ interestingOnly: false, includeIframes: true });
  if (!root) throw new Error('The page is still loading.');
  return root;
}

export async function performStep(step: Step, context: StepContext): Promise<void> {
  if ('open' in step) return open(await context.page(), step.open);
  if ('press' in step) return press(await context.page(), step.press);
  if ('click' in step) return click(context, step.click);
  if ('type' in step) return type(context, step.into, step.type);
  const [text, isWanted] = 'expect' in step ? [step.expect, true] : [step.expect_no, false];
  await retryUntilDeadline(context, async (page) => {
    if (showsText(await treeOf(page), text) === isWanted) return;
    throw new StepFailure(isWanted ? `The page does not show "${text}".` : `The page still shows "${text}".`);
  });
}

/** Pages change in their own time, and can be replaced in the middle of a look at them. */
async function retryUntilDeadline<T>(context: StepContext, attempt: (page: Page) => Promise<T>): Promise<T> {
  const deadline = Date.now() + context.patienceMs;
  for (;;) {
    const isLast = Date.now() >= deadline;
    try {
      return await attempt(await context.page());
    } catch (error) {
      if (isLast || isUnresponsive(error)) throw error;
    }
    await sleep(RETRY_MS, context.signal);
  }
}

export const isUnresponsive = (error: unknown): boolean => describeFailure(error).message.includes('protocolTimeout');

async function open(page: Page, address: string): Promise<void> {
  await page.goto(address, { timeout: LOAD_TIMEOUT_MS }).catch((error: unknown) => {
    const { message } = describeFailure(error);
    if (!/net::|timeout/i.test(message)) throw error;
    const advice = message.includes('CONNECTION_REFUSED') ? ' Nothing is listening there: is the server running?' : '';
    throw new StepFailure(`${address} did not open (${/net::\w+/.exec(message)?.[0] ?? message}).${advice}`);
  });
}

async function press({ keyboard }: Page, chord: string): Promise<void> {
  const known = Object.keys(_keyDefinitions) as KeyInput[];
  const keys = chord.split(/\+(?=.)/).map((typed) => {
    const name = KEY_NAMES[typed.toLowerCase()] ?? typed.toLowerCase();
    const key = known.find((it) => it === typed) ?? known.find((it) => it.toLowerCase() === name);
    if (key === undefined)
      throw new Failure('refused', `${typed} is not a key. Try Enter, Tab, Escape, ArrowDown or Control+a.`);
    return key;
  });
  for (const key of keys) await keyboard.down(key);
  for (const key of keys.reverse()) await keyboard.up(key);
}

async function find(page: Page, target: string): Promise<ElementHandle> {
  const selector = /^css (["']?)(.+)\1$/.exec(target)?.[2];
  const element = await (selector === undefined ? handleOf(linesOf(await treeOf(page)), target) : page.$(selector));
  if (!element) throw new StepFailure(`The page has no ${target}.`);
  return element;
}

async function handleOf(lines: Line[], target: string): Promise<ElementHandle | null | undefined> {
  const [line, ...others] = findLines(lines, target);
  if (line && others.length > 0) {
    const labels = [line, ...others.slice(0, 4)].map(({ label }) => label);
    throw new StepFailure(`${target} fits ${others.length + 1} elements. Name one: ${labels.join(', ')}.`);
  }
  if (line?.node.disabled) throw new StepFailure(`${target} is disabled.`);
  return line?.node.elementHandle();
}

async function click(context: StepContext, target: string): Promise<void> {
  const element = await retryUntilDeadline(context, async (page) => {
    const found = await find(page, target);
    const obstacle = await found.evaluate((element: PageElement) => {
      if (element.tagName === 'OPTION') return 'is an option: type its text into the list instead';
      // A styled checkbox is often out of sight, and people click its label.
      for (const surface of [element, ...(element.labels ?? [])]) {
        surface.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
        const [box] = surface.getClientRects();
        const hit = box && surface.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
        if (surface.contains(hit ?? null)) return surface === element ? undefined : 'label';
      }
      return 'is covered by something else, or out of sight';
    });
    if (obstacle === undefined) return found;
    if (obstacle !== 'label') throw new StepFailure(`${target} ${obstacle}.`);
    return (await found.evaluateHandle((element: PageElement) => [...(element.labels ?? [])][0])) as ElementHandle;
  });
  await element.click();
}

/** Replaces what the field holds. In a drop-down list, picks the option with that text. */
async function type(context: StepContext, target: string, text: string): Promise<void> {
  const { field, outcome } = await retryUntilDeadline(context, async (page) => {
    const field = await find(page, target);
    await field.focus();
    const outcome = await field.evaluate((element: PageElement, wanted: string) => {
      const isList = element.tagName === 'SELECT';
      // These take keys in the order of the user's locale, so their value is set as a whole.
      if (isList || /^(date|time|month|week|datetime-local|color|range)$/.test(element.type ?? '')) {
        const value = isList ? [...element.options].find(({ label }) => label.trim() === wanted)?.value : wanted;
        if (value === undefined) return `has no option "${wanted}"`;
        // Going through the prototype lets frameworks that watch the element's own property see the change.
        Reflect.set(Object.getPrototypeOf(element) as object, 'value', value, element);
        if (element.value !== value) return `does not take "${wanted}". Dates are written 2030-01-31`;
        for (const name of ['input', 'change']) element.dispatchEvent(new Event(name, { bubbles: true }));
        return 'set';
      }
      if (element.isContentEditable) element.ownerDocument.getSelection().selectAllChildren(element);
      else if (!element.select || element.readOnly || /^(checkbox|radio|file|submit|button)$/.test(element.type ?? ''))
        return 'does not take text';
      else element.select();
      return 'selected';
    }, text);
    if (outcome !== 'set' && outcome !== 'selected') throw new StepFailure(`${target} ${outcome}.`);
    return { field, outcome };
  });
  if (outcome === 'set') return;
  const { keyboard } = field.frame.page();
  // All but the last character go in at once. That one is a real key, for pages that listen for keys.
  const [, start = '', last = ''] = /^(.*?)([ -~]?)$/s.exec(text) ?? [];
  if (start) await keyboard.sendCharacter(start);
  if (last) await keyboard.type(last);
  if (!text) await keyboard.press('Backspace');
}
