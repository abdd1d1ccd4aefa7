import { isLoopback } from '../base/connections/endpoint';
import { Failure } from '../base/failure';
import type { Step } from './checks/check';
import { type PageEvent } from './page-event';

export interface PageView {
  url: string;
  title: string;
  /** The accessibility tree as indented lines, which name elements as steps do. */
  outline: string;
}

/** One browser in a fresh profile. It acts on its newest tab, so it follows popups. */
export interface Browser {
  /** Throws `StepFailure` when the page does not do what the step needs. */
  perform(step: Step, signal: AbortSignal): Promise<void>;
  read(): Promise<PageView>;
  /** What fits the window, as a base64 JPEG. */
  screenshot(): Promise<string>;
  /** The events since the last call. */
  takeEvents(): PageEvent[];
  isOpen(): boolean;
  close(): Promise<void>;
}

export interface BrowserOptions {
  /** The origins beyond this machine that pages may reach. It is read on each connection, so it may grow. */
  origins: ReadonlySet<string>;
  /** How long a step waits for its element or text. */
  patienceMs: number;
}

export type LaunchBrowser = (options: BrowserOptions) => Promise<Browser>;

/** The page is at fault, not the browser. Only this kind of fault makes a check fail. */
export class StepFailure extends Failure {
  constructor(message: string) {
    super('not_found', message);
  }
}

/** Chromium sends every name under .localhost to this machine. */
export function isLocal(url: URL): boolean {
  return isLoopback(url) || url.hostname.endsWith('.localhost');
}

/** An http(s) address as people type it. Undefined for any other, such as `file:` and `chrome:`. */
export function webAddress(text: string): URL | undefined {
  const typed = text.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(typed);
  const address = hasScheme ? typed : `http://${typed}`;
  if (/^[/\\.]/.test(typed) || !URL.canParse(address)) return undefined;
  const url = new URL(address);
  // Servers print these as the address that they listen on.
  if (url.hostname === '0.0.0.0' || url.hostname === '[::]') url.hostname = 'localhost';
  if (!hasScheme && !isLocal(url)) url.protocol = 'https:';
  return url.protocol === 'http:' || url.protocol === 'https:' ? url : undefined;
}
