import type { VNode } from 'preact';
import { dollars } from '../../protocol/dollars';
import type { Spend } from '../../protocol/panel';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

/** Dollars, with tokens beside them if asked, and the whole bill on hover. */
export function Cost({ spend, withTokens }: { spend: Spend; withTokens?: boolean }): VNode {
  const tokens = spend.input + spend.output + spend.cacheRead + spend.cacheWrite;
  const bill = [
    ['Input tokens', spend.input],
    ['Output tokens', spend.output],
    ['Cache reads', spend.cacheRead],
    ['Cache writes', spend.cacheWrite],
    ['Web searches', spend.searches],
  ] as const;
  return (
    <span class="cost" title={bill.map(([label, count]) => `${label}: ${count.toLocaleString('en')}`).join('\n')}>
      {withTokens && `${compact.format(tokens)} tokens · `}
      {spend.usd === null ? 'price unknown' : dollars(spend.usd, { inCents: true })}
    </span>
  );
}
