import assert from 'node:assert/strict';
import { callTool } from '../browser/support';
import { closeShells, pageAt, portIn, project, serverScript } from './setup';

describe('Two chats in one window', () => {
  afterEach(closeShells);

  it('each have their own draft, dev server and browser, and putting one away leaves the other’s', async () => {
    const first = project({ files: { 'server.js': serverScript } });
    const second = project({ roots: [first.folder], tools: first.tools });
    const command = 'HOST=127.0.0.1 node server.js $(cat name)';
    const browse = async (chat, input) => (await callTool(chat.scope, await chat.tool('browser'), input)).text;

    async function serveAndOpen(chat, name: string) {
      await assert.rejects(chat.run({ command, background: 'stop' }), /not running in the background\. Start it/);
      await chat.write('name', name);
      const port = portIn((await chat.run({ command, background: 'start', timeout_seconds: 60 })).text);
      await browse(chat, { action: 'open', url: `http://127.0.0.1:${port}/` });
      return port;
    }

    const ports = [await serveAndOpen(first, 'apples'), await serveAndOpen(second, 'pears')];
    const served = () => Promise.all(ports.map((port) => pageAt(port)));
    assert.deepEqual(await served(), ['apples', 'pears']);
    assert.match(await browse(first, { action: 'read' }), /apples/);

    await first.tools.stopChat(first.area.journal.header.id);
    assert.deepEqual(await served(), [undefined, 'pears']);
    assert.match(await browse(first, { action: 'read' }), /No page is open/);
    assert.match(await browse(second, { action: 'read' }), /pears/);
  });
});
