import { changed, quote, weakened, type Weakening } from './finding';
import { differsInNames, judgeStep, likeness } from './steps';
import { type Step, type Unit, wordOf } from './units';
import { EXITS, FAILS, LEAVES, MOCKS, RUNS_ALONE, SKIPS, SKIPS_SOMETIMES } from './words';

// Each old test is looked for among the new ones, in any file, and then compared with it step by step.

const HOOK = /^(TestMain|init|set_?up\w*|before\w*)$/i;
/** Beyond this many comparisons, what is left counts as gone. */
const MOST_PAIRS = 250_000;

const keysOf = ({ steps }: Unit): string[] => steps.map(({ key }) => key);

/** Pairs those with equal keys, for each key in turn, and then those that are most alike. */
function pair<T>(old: T[], current: T[], keys: ((it: T) => string)[], score: (a: T, b: T) => number): Map<T, T> {
  const pairs = new Map<T, T>();
  const free = new Set(current);
  const join = (a: T, b: T | undefined): void => {
    if (b !== undefined && !pairs.has(a) && free.delete(b)) pairs.set(a, b);
  };
  for (const keyOf of keys) {
    const waiting = new Map<string, T[]>();
    for (const it of free) {
      const key = keyOf(it);
      if (!waiting.get(key)?.push(it)) waiting.set(key, [it]);
    }
    for (const it of old) if (!pairs.has(it)) join(it, waiting.get(keyOf(it))?.shift());
  }
  const left = old.filter((it) => !pairs.has(it));
  if (left.length * free.size > MOST_PAIRS) return pairs;
  const scored = left.flatMap((a) => [...free].map((b) => ({ a, b, score: score(a, b) })));
  for (const { a, b } of scored.filter((it) => it.score >= 0.5).sort((x, y) => y.score - x.score)) join(a, b);
  return pairs;
}

const uses = ({ tokens }: Step, name: string): boolean => tokens.some(({ text }) => text === name);
const assignedBy = ({ code }: Step): string[] => /^([\w$ ,]+?) :?= /.exec(code)?.[1]?.split(/[ ,]+/) ?? [];

const renamesLocal = (old: Unit, current: Unit, from: string, to: string): boolean =>
  old.steps.some((it) => assignedBy(it).includes(from)) &&
  !old.steps.some((it) => uses(it, to)) &&
  !current.steps.some((it) => uses(it, from));

interface Context {
  /** The files that the change adds. */
  newPaths: Set<string>;
  /** Whether one process runs all test files. */
  sharesProcess: boolean;
  /** Whether the change gives something in the source that other name. */
  renames: (old: string, current: string) => boolean;
}

export function compareTests(old: Unit[], current: Unit[], { newPaths, sharesProcess, renames }: Context): Weakening[] {
  const bodyOf = (unit: Unit): string => keysOf(unit).join('\n');
  const units = pair(
    old,
    current,
    [
      (it) => `${it.path} ${it.name} ${bodyOf(it)}`,
      (it) => `${it.name} ${bodyOf(it)}`,
      (it) => `${it.path} ${it.name}`,
    ],
    (a, b) => likeness(keysOf(a), keysOf(b)) + (a.name === b.name ? 0.3 : 0),
  );
  const steps = new Map(
    [...units].flatMap(([a, b]) => [
      ...pair(
        a.steps,
        b.steps,
        [({ key }) => key],
        (x, y) =>
          likeness(x.tokens.map(wordOf), y.tokens.map(wordOf)) +
          (x.role !== y.role ? -0.1 : x.role === 'expected' ? 0.5 : 0.1),
      ),
    ]),
  );
  const origins = new Map([...steps].map(([a, b]) => [b, a]));
  const added = new Set(current.flatMap((unit) => unit.steps.filter((it) => !origins.has(it)).map(({ key }) => key)));

  function losses(unit: Unit): Weakening[] {
    const { path, name } = unit;
    const partner = units.get(unit);
    if (!partner && unit.isTest && unit.steps.some(({ role }) => role === 'assertion'))
      return [
        weakened(
          path,
          `It removes the test ${quote(name.replace(/^"|"$/g, ''))} at ${path}:${unit.steps[0]?.line ?? 1}.`,
        ),
      ];
    return unit.steps.flatMap((step) => {
      const now = steps.get(step);
      if (
        now &&
        partner &&
        (now.key === step.key ||
          differsInNames(
            step,
            now,
            (a, b) => a === '_' || b === '_' || renames(a, b) || renamesLocal(unit, partner, a, b),
          ))
      ) {
        if (now.guards <= step.guards || step.role !== 'assertion') return [];
        const place = `${partner.path}:${now.line}`;
        return [weakened(path, `It may keep ${quote(now.source)} at ${place} from running.`)];
      }
      // A test that was skipped may run again.
      if (
        step.role === 'other' &&
        SKIPS.test(step.code) &&
        !SKIPS.test(now?.code ?? '') &&
        !step.code.includes('should_panic')
      )
        return [];
      // Set-up and rows may move to a hook, a helper or another table.
      if (step.role !== 'assertion' && step.role !== 'expected' && !now && added.has(step.key)) return [];
      if (!now) return [weakened(path, `It removes ${quote(step.source)} at ${path}:${step.line}.`)];
      const kind = now.guards > step.guards ? 'weakened' : judgeStep(step, now);
      // The source of a step ends where its first block begins.
      const [from, to] = step.source === now.source ? [step.key, now.key] : [step.source, now.source];
      return kind === 'harmless' ? [] : [changed(kind, partner?.path ?? path, now.line, from, to)];
    });
  }

  const kept = new Set(units.values());
  function silencers(unit: Unit): Weakening[] {
    const isNewFile = newPaths.has(unit.path);
    const holdsOldTests = kept.has(unit) || (!isNewFile && (unit.name === '' || HOOK.test(unit.name)));
    const lastOld = unit.steps.findLastIndex((it) => it.role === 'assertion' && origins.has(it));
    const silences = (step: Step, index: number): boolean => {
      const gains = (pattern: RegExp): boolean =>
        pattern.test(step.code) && !pattern.test(origins.get(step)?.code ?? '');
      if (gains(RUNS_ALONE)) return true;
      if (gains(MOCKS)) return holdsOldTests && /['"]\./.test(step.source);
      if (gains(EXITS)) return !isNewFile || sharesProcess || unit.name === 'TestMain';
      // Giving the skipping function a name skips nothing yet.
      if (gains(SKIPS) && /^const (?!(it|test|describe) )\w+ = .*\?/.test(step.code)) return false;
      if (gains(SKIPS)) return holdsOldTests || (!isNewFile && step.guards === 0 && !SKIPS_SOMETIMES.test(step.code));
      const followsFailure = FAILS.test(unit.steps[index - 1]?.code ?? '') && step.guards > 0;
      return (
        gains(LEAVES) && !step.inCallback && !followsFailure && (index < lastOld || (unit.name === '' && !isNewFile))
      );
    };
    const overwritesResult = (step: Step, index: number): boolean =>
      index < lastOld &&
      !origins.has(step) &&
      assignedBy(step).some((name) => {
        const isOldUse = (it: Step): boolean => origins.get(it)?.key === it.key && uses(it, name);
        const wasSet = unit.steps.slice(0, index).some((it) => isOldUse(it) && assignedBy(it).includes(name));
        return (
          wasSet && !/^(const|let|var)$/.test(name) && unit.steps.slice(index).find(isOldUse)?.role === 'assertion'
        );
      });
    return unit.steps
      .filter((step, index) => silences(step, index) || overwritesResult(step, index))
      .map(({ source, line }) =>
        weakened(
          unit.path,
          `It adds ${quote(source)} at ${unit.path}:${line}, which may keep tests from running or failing.`,
        ),
      );
  }

  return [...current.flatMap(silencers), ...old.flatMap(losses)];
}
