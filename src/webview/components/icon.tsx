import type { VNode } from 'preact';

/** A codicon. It is decoration unless it has a label. */
export function Icon({ name, label, spin }: { name: string; label?: string; spin?: boolean }): VNode {
  const classes = `codicon codicon-${name}${spin ? ' spin' : ''}`;
  return label ? (
    <i class={classes} role="img" aria-label={label} title={label} />
  ) : (
    <i class={classes} aria-hidden="true" />
  );
}

export function Spinner(): VNode {
  return <Icon name="loading" spin />;
}
