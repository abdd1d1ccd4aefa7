/** One line of the report. */
export interface Figure {
  name: string;
  unit: string;
  value: number;
  /** What the value is compared with, and the largest ratio that reaches the target. */
  against?: { name: string; value: number; ratio: number };
  /** A value up to this reaches the target, whatever the ratio. */
  limit?: number;
}

export interface Options {
  /** 1, or 10 for ten times the size. */
  scale: number;
  rounds: number;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

/** Runs two sides in turn, so that a busy moment costs both. A first round warms the caches and is not counted. */
export async function inTurn<T>(rounds: number, first: () => Promise<T>, second: () => Promise<T>) {
  const results: [T[], T[]] = [[], []];
  for (let round = 0; round <= rounds; round++) {
    results[0].push(await first());
    results[1].push(await second());
  }
  return results.map((side) => side.slice(1)) as [T[], T[]];
}

/** Milliseconds by name. Their only target is to grow little, so at ten times the size the usual one is timed too. */
export async function growth(scale: number, time: (scale: number) => Promise<[string, number][]>): Promise<Figure[]> {
  const usual = scale > 1 ? await time(1) : undefined;
  return (await time(scale)).map(([name, value], index) => {
    const against = usual && { name: 'the usual size', value: usual[index]![1], ratio: 1.5 };
    return { name, unit: 'ms', value, against };
  });
}

export const shown = (value: number): string =>
  value.toLocaleString('en-US', { maximumFractionDigits: value < 10 ? 2 : value < 100 ? 1 : 0 });

export function describe({ name, unit, value, against, limit }: Figure): string {
  const amount = (it: number): string => `${shown(it)} ${unit}`;
  const isReached = value <= (limit ?? -1) || (against && value / against.value <= against.ratio);
  const comparison = against && `, ${shown(value / against.value)}x ${against.name} (${amount(against.value)})`;
  const target = [against && `${against.ratio}x`, limit !== undefined && amount(limit)].filter(Boolean).join(' or ');
  const verdict = target && `. Target ${target}: ${isReached ? 'reached' : 'MISSED'}`;
  return `${name}: ${amount(value)}${comparison ?? ''}${verdict}`;
}
