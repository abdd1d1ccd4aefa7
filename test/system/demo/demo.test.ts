import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { copySampleApp } from '../../demo';
import { csrfEdits } from '../../demo/csrf-change';
import { demoIssues } from '../../demo/issues';
import { demoModel } from '../../demo/model';
import { cleanEnv } from '../../support/temp';

function testSampleWith(edits) {
  const folder = copySampleApp();
  for (const { file_path, old_content, new_content } of edits) {
    const parts = readFileSync(join(folder, file_path), 'utf8').split(old_content);
    assert.equal(parts.length, 2, `${file_path} has the old text once`);
    writeFileSync(join(folder, file_path), parts.join(new_content));
  }
  const args = ['--test', '--test-reporter=tap'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: folder, env: cleanEnv(), encoding: 'utf8' });
  return stdout.match(/^# (pass|fail) \d+$/gm).join(' ');
}

const ask = (content, tools = []) => demoModel({ messages: [{ role: 'user', content }], tools });

describe('The demo', () => {
  it('has a change whose new test fails before it and passes after it', () => {
    assert.equal(testSampleWith(csrfEdits.filter((edit) => edit.file_path.startsWith('test/'))), '# pass 3 # fail 1');
    assert.equal(testSampleWith(csrfEdits), '# pass 4 # fail 0');
  });

  it('finds resources for each sample issue', () => {
    for (const { title } of demoIssues) {
      const [search, submit] = ask(`Title: ${title}`, [{ name: 'submit_resources' }]);
      assert.ok(search.outcome.length >= 2, title);
      assert.deepEqual(submit.input.resources, search.outcome);
    }
  });

  it('plans ENG-42, and starts on it when it is handed over', () => {
    assert.match(ask('Propose a plan for ENG-42'), /hidden field/);
    assert.equal(ask('Add CSRF prevention', [{ name: 'finish_issue' }]).at(-1).name, 'read_file');
  });

  it('says that it is scripted when asked for anything else', () => {
    assert.match(ask('implement ENG-40'), /scripted demo/);
    assert.match(ask('What is ENG-42 about?'), /scripted demo/);
  });
});
