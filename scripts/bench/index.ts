// Measures what docs/performance.md lists. A missed target is reported, and is no failure.
import { statSync } from 'node:fs';
import { availableParallelism, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { vsixPath } from '../../test/support/paths';
import { fail, npmRun } from '../common';
import { chat, prompt } from './chat';
import { commands } from './commands';
import { delegation } from './delegation';
import { editor, review } from './editing';
import { describe, type Figure, type Options, shown } from './figures';
import { prefix, staged, start, steps } from './loop';
import { runs } from './runs';
import { search } from './search';
import { activation, issues, panel } from './window';

const vsix = async (): Promise<Figure[]> => [
  { name: 'VSIX', unit: 'MB', value: statSync(vsixPath).size / 1e6, limit: 3.5 },
];

const measures = new Map<string, (options: Options) => Promise<Figure[]>>(
  Object.entries({
    start,
    steps,
    staged,
    prefix,
    prompt,
    activation,
    editor,
    issues,
    panel,
    review,
    chat,
    search,
    commands,
    runs,
    delegation,
    vsix,
  }),
);

const USAGE = `Usage: npm run bench -- [MEASURE...] [--ten-times] [--rounds N] [--no-build]
Measures: ${[...measures.keys()].join(', ')}`;

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      'ten-times': { type: 'boolean' },
      rounds: { type: 'string', default: '5' },
      'no-build': { type: 'boolean' },
    },
  });
  const options = { scale: values['ten-times'] ? 10 : 1, rounds: Number(values.rounds) };
  const names = positionals.length > 0 ? positionals : [...measures.keys()];
  if (!names.every((name) => measures.has(name)) || !/^[1-9]\d*$/.test(values.rounds)) throw new Error(USAGE);

  if (!values['no-build']) await npmRun('package');
  for (const name of names) {
    console.log(`\n${name} (load ${shown(loadavg()[0]!)} on ${availableParallelism()} cores)`);
    for (const figure of await measures.get(name)!(options)) console.log(`  ${describe(figure)}`);
  }
  process.exit(0);
}

main().catch(fail);
