import assert from 'node:assert/strict';
import { git, tempFolder, writeFiles } from '../../test/support/temp';
import { ourAgent, timeAgent } from './agents';
import { type Figure, median, type Options, shown } from './figures';
import { range } from './sources';

const FILES = [5_000, 50_000];
const INSTALLED = 35_000;
const FILES_IN_A_FOLDER = 10;
const LATER_COMMANDS = 8;

const filesUnder = (folder: string, count: number) =>
  range(count).map((index) => {
    const part = Math.floor(index / FILES_IN_A_FOLDER);
    return [`${folder}/group-${part % 50}/part-${part}/module-${index}.js`, `export const limit = ${index};\n`];
  });

/** From the model's call of `true` to the request that carries its result, with an edit in the draft. */
export async function commands({ scale, rounds }: Options): Promise<Figure[]> {
  const agent = await ourAgent();
  const calls = range(1 + LATER_COMMANDS).map(() => ({ name: 'run_command', input: { command: 'true' } }));
  const figures: Figure[] = [];
  for (const files of FILES.map((count) => count * scale)) {
    const folder = tempFolder({ '.gitignore': 'node_modules\n', ...Object.fromEntries(filesUnder('src', files)) });
    git(folder, 'init');
    git(folder, 'add', '--all');
    for (const installed of [0, INSTALLED]) {
      writeFiles(folder, Object.fromEntries(filesUnder('node_modules', installed)));
      const runs: number[][] = [];
      for (const round of range(rounds)) {
        // An edit to this file stays staged even with --accept-edits.
        const edit = agent.edit('package.json', '', `{"name":"round-${round}"}`);
        const { steps, history } = await timeAgent(agent, folder, [edit, ...calls], { exitCode: 1 });
        assert.equal(history.match(/\[exit code 0\]/g)?.length, calls.length);
        runs.push(steps.slice(1));
      }
      const size = `${shown(files)} files, ${shown(installed)} in node_modules`;
      figures.push(
        { name: `First command, ${size}`, unit: 'ms', value: median(runs.map(([first]) => first!)), limit: 2000 },
        { name: `Later command, ${size}`, unit: 'ms', value: median(runs.flatMap((it) => it.slice(1))), limit: 120 },
      );
    }
  }
  return figures;
}
