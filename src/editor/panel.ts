import * as vscode from 'vscode';
import type * as z from 'zod';
import { waitsForUser } from '../protocol/chat-status';
import {
  askedByKeyboardSchema,
  frameIntentSchema,
  type HostMessage,
  type PanelEvent,
  type PanelState,
  type Tab,
  tabSchema,
} from '../protocol/panel';
import type { Log } from './log';
import { PANEL_VIEW } from './names';
import { CHECK_SETUP, reportFailure } from './notify';

type Handlers<Intent extends { type: string }> = {
  [Type in Intent['type']]: (intent: Extract<Intent, { type: Type }>) => unknown;
};

export interface Panel {
  /** Loads the page. It gets its snapshot once `startFeatures` is done, so the two load side by side. */
  attach(view: vscode.WebviewView, startFeatures: () => Promise<unknown>): void;
  /** Each feature sets its fields as it starts, and again when they change. */
  update(state: Partial<PanelState>): void;
  /** Sends an event. `state` is what the event changes, kept for the next snapshot but not sent. */
  emit(event: PanelEvent, state?: Partial<PanelState>): void;
  /** What a handler throws becomes a notification. */
  handle<Intent extends { type: string }>(schema: z.ZodType<Intent>, handlers: Handlers<Intent>): void;
  /** Hears every message from the page, unchecked. */
  route(listener: (message: unknown) => unknown): void;
  /** Opens the sidebar on a tab, or on Check Setup, and gives it the focus. Call it only in answer to the user. */
  reveal(tab: Tab | 'setup'): Promise<void>;
  readonly visible: boolean;
  readonly tab: Tab | undefined;
}

export function createPanel(extensionUri: vscode.Uri, memory: vscode.Memento, log: Log): Panel {
  const state: Partial<PanelState> = {};
  const routes: ((message: unknown) => unknown)[] = [];
  let view: vscode.WebviewView | undefined;
  let featuresStarted: Promise<unknown> | undefined;
  let ready = false;
  let awaitingReady: (() => void)[] = [];

  function post(message: HostMessage): void {
    if (ready) void view?.webview.postMessage(message);
  }

  function showTab(tab: Tab): void {
    panel.update({ tab, isSetupShown: false });
    void memory.update('tab', tab);
    void vscode.commands.executeCommand('setContext', 'throughline.tab', tab);
  }

  /** The one sign, outside the panel, that the agent is waiting for the user. */
  function showBadge(): void {
    const others = state.activeChats?.filter(({ id, status }) => id !== state.chat?.id && waitsForUser(status)) ?? [];
    const value = (state.changes?.flatMap(({ files }) => files).length ?? 0) + (state.approval ? 1 : 0) + others.length;
    const own = state.approval ? 'The agent is waiting for your answer' : 'Changes to review';
    const tooltip = others.length > 0 ? 'Chats are waiting for you' : own;
    if (view && value !== (view.badge?.value ?? 0)) view.badge = { value, tooltip };
  }

  /** A picker or a dialog does not give the focus back to a webview when it closes. */
  async function returnFocusAfter(act: () => Promise<unknown>): Promise<void> {
    const meanwhile = { usedEditor: false };
    const watch = vscode.window.onDidChangeTextEditorSelection(
      ({ kind }) => (meanwhile.usedEditor ||= kind !== undefined),
    );
    await act().finally(() => void watch.dispose());
    if (!meanwhile.usedEditor && view?.visible) await vscode.commands.executeCommand(`${PANEL_VIEW}.focus`);
  }

  async function receive(message: unknown): Promise<void> {
    try {
      const act = (): Promise<unknown> => Promise.all(routes.map((route) => route(message)));
      await (askedByKeyboardSchema.safeParse(message).success ? returnFocusAfter(act) : act());
    } catch (error) {
      await reportFailure(error, log);
    }
  }

  function attach(resolved: vscode.WebviewView, startFeatures: () => Promise<unknown>): void {
    view = resolved;
    const dist = vscode.Uri.joinPath(extensionUri, 'dist');
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    view.webview.html = pageFor(view.webview, dist);
    view.webview.onDidReceiveMessage(receive);
    view.onDidDispose(() => {
      view = undefined;
      ready = false;
    });
    featuresStarted = startFeatures();
    showBadge();
  }

  const panel: Panel = {
    attach,
    update(changed) {
      Object.assign(state, changed);
      const cleared = Object.entries<unknown>(changed).flatMap(([key, value]) => (value === undefined ? [key] : []));
      post({ type: 'update', state: changed, cleared });
      showBadge();
    },
    emit(event, changed) {
      Object.assign(state, changed);
      post({ type: 'event', event });
    },
    handle(schema, handlers) {
      routes.push((message) => {
        const { data: intent } = schema.safeParse(message);
        return intent && handlers[intent.type as keyof typeof handlers](intent as never);
      });
    },
    route: (listener) => void routes.push(listener),
    async reveal(tab) {
      if (tab === 'setup') panel.update({ isSetupShown: true });
      else showTab(tab);
      await vscode.commands.executeCommand(`${PANEL_VIEW}.focus`);
      if (!ready) await new Promise<void>((resolve) => awaitingReady.push(resolve));
    },
    get tab() {
      return state.tab;
    },
    get visible() {
      return view?.visible ?? false;
    },
  };

  panel.handle(frameIntentSchema, {
    async ready() {
      await featuresStarted;
      ready = true;
      post({ type: 'snapshot', state: state as PanelState });
      for (const resolve of awaitingReady) resolve();
      awaitingReady = [];
    },
    showTab: ({ tab }) => showTab(tab),
    showLog: () => log.show(),
    checkSetup: () => vscode.commands.executeCommand(...CHECK_SETUP.command),
    openImage: async ({ id }) => (await import('./image-viewer')).showImage(id, state),
    openLog: async ({ file }) => (await import('./check-log')).showCheckLog(file, state),
  });
  showTab(tabSchema.catch('issues').parse(memory.get('tab')));
  return panel;
}

function pageFor(webview: vscode.Webview, dist: vscode.Uri): string {
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const nonce = crypto.randomUUID();
  // Images are data that the host fetched, so no text on the page can make it call out.
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; img-src data:`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Throughline</title>
    <link rel="stylesheet" href="${asset('webview.css')}">
  </head>
  <body><script nonce="${nonce}" src="${asset('webview.js')}"></script></body>
</html>`;
}
