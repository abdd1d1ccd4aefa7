import type { ComponentType, VNode } from 'preact';
import type { Tab } from '../protocol/panel';
import { ChatTab } from './chat/chat-tab';
import { OpeningOver } from './github/opening';
import { send, usePanel } from './host';
import { IssuesTab } from './issues/issues-tab';
import { RunsTab } from './runs/runs-tab';
import { SetupPage } from './setup-page';
import { Welcome } from './welcome';

const TABS: { id: Tab; label: string; Content: ComponentType }[] = [
  { id: 'issues', label: 'Issues', Content: IssuesTab },
  { id: 'chat', label: 'Chat', Content: ChatTab },
  { id: 'runs', label: 'Runs', Content: RunsTab },
];

export function App(): VNode | null {
  const selected = usePanel('tab');
  const connected = usePanel('connected');
  const isSetupShown = usePanel('isSetupShown');
  if (!connected) return null;
  const isFirstRun = !connected.anthropic && !connected.linear;

  return (
    <>
      <h1 class="visually-hidden">Throughline</h1>
      {isSetupShown ? <SetupPage /> : <TabList selected={selected} />}
      {TABS.map(({ id, Content }) => (
        // A hidden tab stays mounted, and so keeps its scroll position and half-typed text.
        <div
          key={id}
          class="tab-panel"
          role="tabpanel"
          id={`panel-${id}`}
          aria-labelledby={`tab-${id}`}
          hidden={id !== selected || isSetupShown}
        >
          {isFirstRun && id === 'issues' ? <Welcome /> : <Content />}
          <OpeningOver tab={id} />
        </div>
      ))}
    </>
  );
}

function TabList({ selected }: { selected: Tab }): VNode {
  const isBusy = {
    issues: false,
    chat: usePanel('activeChats').length > 0,
    runs: usePanel('runs')?.some(({ ending }) => !ending),
  };

  function onKeyDown(event: KeyboardEvent): void {
    const index = TABS.findIndex(({ id }) => id === selected);
    const target = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
    const tab = target === undefined ? undefined : TABS.at(target % TABS.length);
    if (!tab) return;
    event.preventDefault();
    document.getElementById(`tab-${tab.id}`)?.focus();
    send({ type: 'showTab', tab: tab.id });
  }

  return (
    <div class="tabs" role="tablist" onKeyDown={onKeyDown}>
      {TABS.map(({ id, label }) => (
        <button
          key={id}
          class="tab"
          role="tab"
          id={`tab-${id}`}
          aria-controls={`panel-${id}`}
          aria-selected={id === selected}
          tabIndex={id === selected ? 0 : -1}
          onClick={() => send({ type: 'showTab', tab: id })}
        >
          {label}
          {id !== selected && isBusy[id] && <span class="tab-dot" aria-hidden="true" />}
        </button>
      ))}
    </div>
  );
}
