import assert from 'node:assert/strict';
import { toolUse } from '../../stand-ins/anthropic';
import { feature } from './agent';
import { useRuns } from './setup';

describe('A run’s agent', () => {
  const runs = useRuns();

  it('gets the repository’s instructions and skills, and a subfolder’s once it works there', async () => {
    const files = {
      'CLAUDE.md': '@docs/style.md',
      'docs/style.md': 'Use tabs.',
      'src/AGENTS.md': 'Keep it small.',
      '.agents/skills/prove/SKILL.md': '---\ndescription: Writes a proof\n---\nStart with the test.',
    };
    const { run } = runs.project([{}], { files });
    const reads = ['skill:prove', 'src/base.txt'].map((file_path) => [toolUse('read_file', { file_path })]);
    runs.script({ 'ENG-1': [...reads, feature('one')] });
    assert.deepEqual((await run()).outcomes, ['ENG-1 done']);
    assert.match(runs.told('ENG-1'), /Use tabs\..*prove: Writes a proof.*Start with the test\..*Keep it small\./);
  });
});
