import type { VNode } from 'preact';
import type { CheckView } from '../../protocol/runs';
import { send } from '../host';
import { Button } from './button';
import { Icon } from './icon';
import { Images } from './images';

const OUTCOMES = {
  passed: { icon: 'check', label: 'Passed' },
  failed: { icon: 'close', label: 'Failed' },
  not_run: { icon: 'circle-slash', label: 'Not run' },
};

export function Checks({ checks }: { checks: CheckView[] }): VNode {
  return (
    <ul class="checks" aria-label="Checks">
      {checks.map(({ title, outcome, message, output, screenshot, logFile }) => (
        <li class={outcome}>
          <Icon name={OUTCOMES[outcome].icon} label={OUTCOMES[outcome].label} />
          <div>
            <p>{title}</p>
            <p class="muted small">
              {message}{' '}
              {logFile && (
                <Button
                  kind="link"
                  title={`Open the whole log of: ${title}`}
                  onClick={() => send({ type: 'openLog', file: logFile })}
                >
                  Log
                </Button>
              )}
            </p>
            {output && (
              <pre class="output unwrapped" tabIndex={0}>
                {output.trim()}
              </pre>
            )}
            {screenshot && <Images images={[screenshot]} alt={`The page after: ${title}`} />}
          </div>
        </li>
      ))}
    </ul>
  );
}
