import { Failure } from '../../base/failure';
import { shorten } from '../../base/text';
import { slugOf } from '../../browser/tools/save';
import type { CheckoutTools } from '../../proof/checker';
import type { Proof } from '../../proof/records';
import type { Submission } from '../records';

const MAX_TEXT_BYTES = 4_000;

/** Refuses at once what could not even be tried, which costs the model none of its attempts. */
export async function checkSubmission(
  { summary, notes, proof, replies }: Submission,
  tools: CheckoutTools,
): Promise<Submission> {
  await tools.secrets.refresh();
  const clean = (text: string): string => shorten(tools.secrets.redact(text.toWellFormed()), MAX_TEXT_BYTES);
  return {
    summary: clean(summary),
    notes: notes ? clean(notes) : undefined,
    replies: replies?.map(({ id, text }) => ({ id, text: clean(text) })),
    proof: proof && (await checkProof(proof, tools)),
  };
}

async function checkProof(proof: Proof, { workspace, savedChecks }: CheckoutTools): Promise<Proof> {
  if ('browser_check' in proof) {
    const saved = (await savedChecks()).find(({ name }) => slugOf(name) === slugOf(proof.browser_check));
    if (saved) return { browser_check: saved.name };
    throw new Failure('not_found', `No browser check named ${proof.browser_check} is saved. Save it first.`);
  }
  const places = await Promise.all(proof.files.map((path) => workspace.resolve(path)));
  const missing = places.find(({ kind }) => kind !== 'file');
  if (missing) throw new Failure('not_found', `${missing.name || '.'} is not a file. List each file of the proof.`);
  return { command: proof.command, files: [...new Set(places.map(({ name }) => name))] };
}
