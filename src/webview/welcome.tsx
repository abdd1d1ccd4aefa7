import type { VNode } from 'preact';
import { Button } from './components/button';
import { Icon } from './components/icon';
import { send } from './host';

export function Welcome(): VNode {
  return (
    <div class="welcome">
      <h2>From issue to reviewed change</h2>
      <p class="muted">Connect one or both. Each is useful alone.</p>
      <section>
        <h3>
          <Icon name="issues" /> Linear
        </h3>
        <p>See your issues and start work on them, without the browser.</p>
        <Button kind="primary" onClick={() => send({ type: 'connect', service: 'linear' })}>
          Connect Linear
        </Button>
      </section>
      <section>
        <h3>
          <Icon name="sparkle" /> Claude
        </h3>
        <p>Find the right docs for an issue, and get edits that you accept one by one.</p>
        <Button kind="primary" onClick={() => send({ type: 'connect', service: 'anthropic' })}>
          Set Anthropic API key
        </Button>
      </section>
      <p class="muted small">
        <Icon name="lock" /> Keys stay in the editor’s secret storage.
      </p>
    </div>
  );
}
