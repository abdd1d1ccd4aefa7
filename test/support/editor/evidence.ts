const openEditors = new Set<(name: string) => Promise<void>>();
let saving: Promise<unknown> = Promise.resolve();

/** Has `save` called when a test fails, until the returned function is called. That waits for a save in progress. */
export function saveOnFailure(save: (name: string) => Promise<void>) {
  openEditors.add(save);
  return async () => {
    openEditors.delete(save);
    await saving;
  };
}

export function saveEvidence(title: string) {
  const name = `failed-${title.replace(/\W+/g, '-').slice(0, 120)}`;
  saving = Promise.allSettled([saving, ...[...openEditors].map((save, i) => save(i ? `${name}-${i + 1}` : name))]);
}
