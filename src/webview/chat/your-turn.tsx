import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Button } from '../components/button';
import { send, useDraft, usePanel } from '../host';

/** What the turn has ended on, if that waits for the user: a question's options, or a plan. */
export function YourTurn(): VNode | null {
  const { id, options = [], plan } = usePanel('chat');
  if (plan !== undefined) return <PlanApproval chatId={id} plan={plan} />;
  if (options.length === 0) return null;
  return (
    <div class="options" role="group" aria-label="Answers">
      {options.map((text) => (
        <Button key={text} onClick={() => send({ type: 'answer', text })}>
          {text}
        </Button>
      ))}
    </div>
  );
}

function PlanApproval({ chatId, plan }: { chatId: string; plan: string }): VNode {
  const [draft, setDraft] = useDraft(`plan/${chatId}`);
  // An edit of an earlier plan does not carry over to this one.
  const [original, edited] = draft ? (JSON.parse(draft) as [string, string]) : [];
  const text = original === plan ? edited : undefined;
  const edit = (typed: string): void => setDraft(JSON.stringify([plan, typed]));
  const box = useRef<HTMLTextAreaElement>(null);
  const wasAsked = useRef(false);
  useLayoutEffect(() => {
    if (wasAsked.current) box.current?.focus();
    wasAsked.current = false;
  });

  function startEditing(): void {
    wasAsked.current = true;
    edit(plan);
  }

  return (
    <section class="card approval" aria-label="Plan to approve">
      {text === undefined ? (
        <p>Nothing changes until you approve the plan.</p>
      ) : (
        <textarea
          ref={box}
          class="field"
          aria-label="Plan"
          value={text}
          onInput={(event) => edit(event.currentTarget.value)}
        />
      )}
      <div class="actions">
        <Button
          kind="primary"
          disabled={text?.trim() === ''}
          onClick={() => send({ type: 'approvePlan', text: text ?? plan })}
        >
          Approve plan
        </Button>
        {text === undefined ? (
          <Button onClick={startEditing}>Edit</Button>
        ) : (
          <Button onClick={() => setDraft('')}>Discard edits</Button>
        )}
      </div>
    </section>
  );
}
