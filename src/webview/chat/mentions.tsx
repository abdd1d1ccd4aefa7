import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Mention } from '../../protocol/chat';
import { Icon } from '../components/icon';
import { send, usePanel } from '../host';

interface MentionMenu {
  list: VNode | undefined;
  activeId: string | undefined;
  /** True if the menu used the key. */
  onKeyDown(event: KeyboardEvent): boolean;
}

const ICONS = { file: 'file', folder: 'folder', issue: 'issues', skill: 'book' };

/** Suggestions for the @word or the opening /word that ends at the caret. `complete` replaces that many characters before it. */
export function useMentionMenu(beforeCaret: string, complete: (length: number, text: string) => void): MentionMenu {
  const skill = /^\/([^\s/]*)$/.exec(beforeCaret)?.[1];
  const sign = skill === undefined ? '@' : '/';
  const typed = skill ?? /(?<![^\s(])@([^\s@]*)$/.exec(beforeCaret.slice(-200))?.[1];
  const found = usePanel('mentions');
  const [active, setActive] = useState(0);
  const [isDismissed, setDismissed] = useState(false);

  useEffect(() => {
    setActive(0);
    setDismissed(false);
    if (typed !== undefined) send({ type: sign === '/' ? 'findSkills' : 'findMentions', query: typed });
  }, [sign, typed]);

  // Until the host answers, the earlier matches that still fit stay, so the list does not flicker.
  const fits = ({ kind, text, detail }: Mention): boolean =>
    (kind === 'skill') === (sign === '/') && `${text} ${detail}`.toLowerCase().includes(typed?.toLowerCase() ?? '');
  const matches = typed === undefined || isDismissed ? [] : (found?.matches.filter(fits) ?? []);
  const pick = (mention: Mention): void => complete((typed?.length ?? 0) + 1, `${sign}${mention.text} `);
  const chosen = matches[active];
  if (!chosen) return { list: undefined, activeId: undefined, onKeyDown: () => false };

  const actions: Partial<Record<string, () => void>> = {
    ArrowDown: () => setActive((active + 1) % matches.length),
    ArrowUp: () => setActive((active + matches.length - 1) % matches.length),
    Enter: () => pick(chosen),
    Tab: () => pick(chosen),
    Escape: () => setDismissed(true),
  };

  return {
    activeId: `mention-${active}`,
    onKeyDown(event) {
      actions[event.key]?.();
      return event.key in actions;
    },
    list: (
      <ul class="mentions" id="mentions" role="listbox" aria-label={sign === '/' ? 'Skills' : 'Mentions'}>
        {matches.map((mention, index) => (
          <li
            id={`mention-${index}`}
            role="option"
            aria-selected={index === active}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => pick(mention)}
          >
            <Icon name={ICONS[mention.kind]} />
            <span class="truncate">
              {mention.label} <span class="detail small">{mention.detail}</span>
            </span>
          </li>
        ))}
      </ul>
    ),
  };
}
