import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../../support/eventually';
import { descendantsOf, startProcess } from '../../support/processes';
import { cleanEnv, tempFolder } from '../../support/temp';

const support = (name) => JSON.stringify(join(__dirname, '..', '..', 'support', name));

// A test run whose program starts a server in another process group, as an editor does.
const scripts = {
  'run.cjs': `
    const { startProcess } = require(${support('processes')});
    const { tempFolder } = require(${support('temp')});
    const program = startProcess([process.execPath, __dirname + '/program.cjs'], process.env);
    program.printed(/(http\\S+)\\n/).then((url) => console.log(JSON.stringify({ url, folder: tempFolder() })));`,
  'program.cjs': `require('child_process').fork(__dirname + '/server.cjs', { detached: true });`,
  'server.cjs': `
    const server = require('http').createServer((request, response) => response.end('up'));
    server.listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port));`,
};

describe('The test harness', () => {
  it('leaves no process or temp folder behind after Ctrl+C', async function () {
    if (process.platform === 'win32') this.skip();
    const script = join(tempFolder(scripts), 'run.cjs');
    const run = startProcess([process.execPath, '--require', require.resolve('tsx/cjs'), script], cleanEnv());
    const { url, folder } = JSON.parse(await run.printed(/(\{.*\})\n/));
    assert.equal(await (await fetch(url)).text(), 'up');
    assert.ok(descendantsOf(run.pid).some(({ command }) => command.endsWith('server.cjs')));

    process.kill(run.pid, 'SIGINT');
    await eventually(() => assert.rejects(fetch(url)));
    await eventually(() => !existsSync(folder));
  });

  it('reports what a program printed when it does not start', async () => {
    const program = startProcess([process.execPath, '--eval', 'console.error("No display")'], cleanEnv());
    await assert.rejects(program.printed(/(listening)/), /did not start[^]*No display/);
  });
});
