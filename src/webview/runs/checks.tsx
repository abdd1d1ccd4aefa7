import type { VNode } from 'preact';
import type { CheckView } from '../../protocol/runs';
import { Icon } from '../components/icon';
import { Images } from '../components/images';

const OUTCOMES = {
  passed: { icon: 'check', label: 'Passed' },
  failed: { icon: 'close', label: 'Failed' },
  not_run: { icon: 'circle-slash', label: 'Not run' },
};

export function Checks({ checks }: { checks: CheckView[] }): VNode {
  return (
    <ul class="checks" aria-label="Checks">
      {checks.map(({ title, outcome, message, output, screenshot }) => (
        <li class={outcome}>
          <Icon name={OUTCOMES[outcome].icon} label={OUTCOMES[outcome].label} />
          <div>
            <p>{title}</p>
            <p class="muted small">{message}</p>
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
