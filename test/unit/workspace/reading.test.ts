import { PDFDocument } from '@cantoo/pdf-lib';
import assert from 'node:assert/strict';
import { imageSize } from 'image-size';
import { Jimp } from '../../../src/agent/jimp';
import { estimateTokens } from '../../../src/agent/tokens';
import { pagesIn } from '../../stand-ins/anthropic/rules/pdfs';
import { httpError } from '../../stand-ins/anthropic';
import { gitRepository } from '../../support/temp';
import { useChats } from '../chat/fixture';

async function pdf(pages: number, password?: string) {
  const document = await PDFDocument.create();
  for (let page = 1; page <= pages; page++) document.addPage().drawRectangle({ width: page, height: page });
  if (password) document.encrypt({ ownerPassword: password, userPassword: password });
  return document.save();
}

describe('Searching', () => {
  const chats = useChats();

  it('gives context lines as grep does, each once', async () => {
    const { call } = await chats.start({ a: 'hit\n2\nhit\n4\n5\n6\n7\nhit\n', b: '1\nhit\n' });
    const { text } = await call('search_files', { pattern: 'hit', context_lines: 1 });
    assert.equal(text, 'a:1:hit\na-2-2\na:3:hit\na-4-4\n--\na-7-7\na:8:hit\n--\nb-1-1\nb:2:hit');
  });

  it('looks into a partly ignored folder that is named, but never at its secrets', async () => {
    const files = { 'out/.keep': '', 'out/app.js': 'needle\n', 'out/.env': 'needle=1\n', 'logs/a.log': 'needle\n' };
    const folder = gitRepository({ '.gitignore': 'out/*\n!out/.keep\n*.log\n', ...files });
    const { call } = await chats.start({}, { folder });
    const search = async (path) => (await call('search_files', { pattern: 'needle', path })).text;
    assert.equal(await search('out'), 'out/app.js:1:needle\n[These files are ignored ones. No other matches.]');
    assert.match(await search('logs'), /^logs\/a\.log:1:needle\n/);
    assert.match(await search(undefined), /^No matches.*Ignored files were skipped/);
  });

  it('names what it skipped: a match beside a NUL, and a huge file', async () => {
    const { call } = await chats.start({
      'a.js': 'needle = "\0";\n',
      'b.bin': '\0',
      'huge.sql': Buffer.alloc(10_000_001, 'x'),
      id_rsa: 'needle\0',
    });
    const { text } = await call('search_files', { pattern: 'needle' });
    assert.match(text, /\n\[Skipped as binary.*: a\.js\]\n\[Skipped as over 10 MB: huge\.sql\]$/);
  });

  it('lists by glob, staged files too', async () => {
    const { call, edit } = await chats.start({ 'a/x.test.ts': '', 'a/x.ts': '' });
    await edit('b/y.test.ts', '', 'new');
    assert.equal((await call('list_files', { glob: '**/*.test.ts' })).text, 'a/x.test.ts\nb/y.test.ts');
  });
});

describe('Reading images and PDFs', () => {
  const chats = useChats();

  it('shows an image, scaled to fit, wherever a staged move has put it', async () => {
    const { call } = await chats.start({
      'wide.png': await new Jimp({ width: 4000, height: 10 }).getBuffer('image/png'),
    });
    await call('move_file', { file_path: 'wide.png', new_path: 'moved.PNG' });
    const { content } = await call('read_file', { file_path: 'moved.PNG' });
    assert.equal(imageSize(Buffer.from(content[0].source.data, 'base64')).width, 2000);
  });

  it('sends twenty pages at a time, and reserves money by the page', async () => {
    const { call } = await chats.start({ 'long.pdf': await pdf(130), 'short.pdf': await pdf(2) });
    const read = async (input) => {
      const { text, content } = await call('read_file', input);
      const tokens = estimateTokens({ system: '', tools: [], messages: [{ role: 'user', content: [content[1]] }] });
      return [text, pagesIn(content[1].source.data), tokens];
    };
    assert.deepEqual(await read({ file_path: 'short.pdf' }), ['short.pdf, pages 1 to 2 of 2.', 2, 16_800]);
    assert.match((await read({ file_path: 'long.pdf' })).join(), /1 to 20 of 130\. Go on with start_line 21.*,20,/);
    assert.match((await read({ file_path: 'long.pdf', start_line: 128 })).join(), /128 to 130 of 130\.,3,/);
  });

  it('refuses on intake what the API would refuse for good, and what is secret', async () => {
    const whole = await pdf(3);
    const files = {
      'locked.pdf': await pdf(1, 'pw'),
      'cut.pdf': whole.slice(0, 60),
      'lfs.pdf': 'version 1',
      'lfs.png': 'x',
    };
    const { call } = await chats.start({ ...files, 'pay.pdf': whole }, { secretFiles: ['pay.pdf'] });
    const why = {
      'locked.pdf': /encrypted/,
      'cut.pdf': /damaged/,
      'lfs.pdf': /not a PDF/,
      'lfs.png': /not a PNG/,
      'pay.pdf': /withheld/,
    };
    for (const [file_path, cause] of Object.entries(why))
      assert.match((await call('read_file', { file_path })).text, cause);
    assert.doesNotMatch(chats.sent(), /base64/);
  });

  it('goes on without its PDFs if the API refuses them after all', async () => {
    const { call, say } = await chats.start({ 'a.pdf': await pdf(1) });
    await call('read_file', { file_path: 'a.pdf' });
    chats.anthropic.script(httpError(400, { message: 'A maximum of 100 PDF pages may be provided.' }), 'Fine.');
    assert.equal((await say('And?')).reason, 'answered');
    assert.match(JSON.stringify(chats.anthropic.requests.at(-1)), /A PDF was here/);
  });
});
