import { useLayoutEffect, useReducer, useRef } from 'preact/hooks';
import type { HostMessage, Intent, PanelEvent, PanelState } from '../protocol/panel';

declare function acquireVsCodeApi(): {
  postMessage(intent: Intent & { byKeyboard: boolean; chatId: string | undefined }): void;
  getState(): Record<string, string> | undefined;
  setState(state: Record<string, string>): void;
};

const editor = acquireVsCodeApi();
const watchers = new Set<{ key: string; refresh: () => void }>();
const listeners = new Set<(event: PanelEvent) => void>();
let state: PanelState;

/** The host may have moved on to another chat by the time that it hears, so each intent names the one that is meant. */
export function send(intent: Intent, chatId = (state as PanelState | undefined)?.chat.id): void {
  editor.postMessage({ ...intent, chatId, byKeyboard: document.activeElement?.matches(':focus-visible') ?? false });
}

/** Calls `onSnapshot` once the host has sent its state. Nothing may render before that. */
export function connectToHost(onSnapshot: () => void): void {
  window.addEventListener('message', ({ data: message }: MessageEvent<HostMessage>) => {
    if (message.type === 'snapshot') {
      state = message.state;
      onSnapshot();
    } else if (message.type === 'update') {
      apply({ ...message.state, ...Object.fromEntries(message.cleared.map((key) => [key, undefined])) });
    } else if (message.event.type === 'transcript') {
      const { first, from, items } = message.event;
      const kept =
        from > first ? state.transcript.items.slice(first - state.transcript.first, from - state.transcript.first) : [];
      apply({ transcript: { first, items: [...kept, ...items] } });
    } else {
      // The updates before it render first, since the event may be for a component that they bring.
      setTimeout(() => listeners.forEach((listener) => listener(message.event)));
    }
  });
  send({ type: 'ready' });
}

function apply(changed: Partial<PanelState>): void {
  Object.assign(state, changed);
  for (const { key, refresh } of watchers) if (key in changed) refresh();
}

function useWatcher(key: string): void {
  const [, advance] = useReducer<number, null>((version) => version + 1, 0);
  useLayoutEffect(() => {
    const watcher = { key, refresh: () => advance(null) };
    watchers.add(watcher);
    return () => void watchers.delete(watcher);
  }, [key]);
}

/** One field of the host's state. The component renders again only when that field changes. */
export function usePanel<Key extends keyof PanelState>(key: Key): PanelState[Key] {
  useWatcher(key);
  return state[key];
}

export function usePanelEvents(listener: (event: PanelEvent) => void): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const forward = (event: PanelEvent): void => latest.current(event);
    listeners.add(forward);
    return () => void listeners.delete(forward);
  }, []);
}

export const draftOf = (name: string): string => editor.getState()?.[name] ?? '';

export function setDraft(name: string, text: string): void {
  const drafts = Object.entries({ ...editor.getState(), [name]: text }).filter(([, draft]) => draft !== '');
  editor.setState(Object.fromEntries(drafts));
  for (const { key, refresh } of watchers) if (key === `draft ${name}`) refresh();
}

/** Text that the user is still typing. It outlives the component and a reload of the window. */
export function useDraft(name: string): [string, (text: string) => void] {
  useWatcher(`draft ${name}`);
  return [draftOf(name), (text) => setDraft(name, text)];
}
