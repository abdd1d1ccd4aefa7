import stripAnsi from 'strip-ansi';

const TAIL = { lines: 150, characters: 12_000, lineLength: 1_000 };

/**
 * The part of a job's log that says why it failed: up to the error that ended a step, without the clean-up after it.
 * `redact` runs before anything is cut, since half of a secret would not be found.
 */
export function usefulTail(log: string, redact: (text: string) => string): string {
  const lines = redact(stripAnsi(log).replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm, ''))
    .split(/\r?\n/)
    .filter((line) => line.trim() && line !== '##[endgroup]');
  const exit = lines.findIndex((line) => line.startsWith('##[error]Process completed with exit code'));
  const end = exit >= 0 ? exit : lines.findLastIndex((line) => line.startsWith('##[error]'));
  const before = end >= 0 ? lines.slice(0, end + 1) : lines;
  const step = before.findLastIndex((line) => line.startsWith('##[group]Run '));
  const shown = before.slice(Math.max(step, before.length - TAIL.lines, 0));
  const whole = shown.map((line) => line.slice(0, TAIL.lineLength)).join('\n');
  const isCut = whole.length > TAIL.characters || shown.length < before.length - Math.max(step, 0);
  // The step's command is worth keeping, however much it printed.
  const start = isCut
    ? [...(step >= 0 ? [before[step]?.slice(0, TAIL.lineLength)] : []), '[earlier lines left out]']
    : [];
  return [...start, whole.slice(-TAIL.characters)].join('\n').toWellFormed();
}
