import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { dollars } from '../../protocol/dollars';
import { Button } from '../components/button';
import { Notice } from '../components/notice';
import { send, usePanel } from '../host';

const capText = (usd: number): string => dollars(usd).replace(/\.00$/, '');

/** The one-time offer of automatic mode, and later the reason if it has had to halt. */
export function AutomaticResourcesOffer(): VNode | null {
  const view = usePanel('automaticResources');
  if (!view) return null;
  if (view.status === 'offer') return <Offer dailyUsd={view.dailyUsd} />;

  const actions = (
    <>
      <Button onClick={() => send({ type: 'openResourceSettings' })}>Settings</Button>
      <Button onClick={() => send({ type: 'hideAutomaticNotice' })}>Hide</Button>
    </>
  );
  return (
    <Notice tone={view.status === 'capped' ? 'info' : 'warning'} actions={actions}>
      {view.status === 'capped'
        ? `Automatic resources reached today’s cap of ${capText(view.dailyUsd)}. New issues wait until tomorrow.`
        : `Automatic resources had a problem. ${view.failure.message}`}
    </Notice>
  );
}

function Offer({ dailyUsd }: { dailyUsd: number }): VNode {
  const [posts, setPosts] = useState(false);
  return (
    <section class="automatic-resources" aria-label="Automatic resources">
      <div class="notice">
        <div class="notice-body">
          <strong>Research new issues for you?</strong>
          <p class="muted small">
            Each issue that you create or are assigned from now on gets its links, for at most {capText(dailyUsd)} a
            day.
          </p>
          <label class="small">
            <input type="checkbox" checked={posts} onChange={() => setPosts(!posts)} />
            Also post them as a comment
          </label>
          <div class="actions">
            <Button
              kind="primary"
              onClick={() => send({ type: 'chooseAutomaticResources', mode: posts ? 'findAndPost' : 'find' })}
            >
              Turn on
            </Button>
            <Button onClick={() => send({ type: 'chooseAutomaticResources', mode: 'off' })}>No thanks</Button>
          </div>
        </div>
      </div>
    </section>
  );
}
