import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gitRepository, tempFolder } from '../../support/temp';
import { useChats } from '../chat/fixture';

const front = (fields: string, body: string) => `---\n${fields}\n---\n${body}\n`;
const notices = ({ transcript }) => transcript.items.filter(({ kind }) => kind === 'notice').map(({ text }) => text);

describe('Instructions and skills', () => {
  const chats = useChats();
  beforeEach(() => chats.anthropic.respondWith(() => 'Fine.'));
  const history = () => JSON.stringify(chats.anthropic.requests.at(-1).messages);
  /** Every test file's text is a word in capitals that starts with SAY. */
  const told = () => history().match(/SAY[A-Z\d]+/g) ?? [];

  it('come from home and every level down to the workspace, in each tool’s files, once', async () => {
    const top = gitRepository({
      'AGENTS.md': 'SAYTOP',
      'CLAUDE.md': 'SAYTOP',
      '.github/copilot-instructions.md': 'SAYCOPILOT',
      'other/AGENTS.md': 'SAYSIBLING',
      'apps/CLAUDE.md': Buffer.from('\ufeffSAYMIDDLE\r\n', 'utf16le'),
      'apps/web/AGENTS.md': 'SAYAGENTS',
      'apps/web/CLAUDE.md': '\ufeff@AGENTS.md\r\nSAYCLAUDE\r\n',
      'apps/web/.claude/CLAUDE.md': 'SAYHIDDEN',
      'apps/web/.cursorrules': 'SAYLEGACY',
      'apps/web/CLAUDE.local.md': 'SAYLOCAL',
      'apps/web/.claude/rules/deep/style.md': 'SAYRULE',
      'apps/web/.cursor/rules/all.mdc': front('description:\nglobs: *.py\nalwaysApply: true', 'SAYCURSOR'),
    });
    const home = tempFolder({ '.claude/CLAUDE.md': 'SAYHOME', 'AGENTS.md': 'SAYSTRAY' });
    const session = await chats.start({}, { folder: join(top, 'apps/web'), home });
    await session.say('One');
    await session.say('Two');
    const expected = 'HOME TOP COPILOT MIDDLE AGENTS CLAUDE HIDDEN LEGACY LOCAL RULE CURSOR';
    assert.equal(told().join(' ').replaceAll('SAY', ''), expected);
    assert.match(
      notices(session).join('|'),
      /^Following ~\/\.claude\/CLAUDE\.md, \.\.\/\.\.\/AGENTS\.md, .*, AGENTS\.md, [^|]*$/,
    );
  });

  it('follow imports four hops deep, but not in code, in circles, to secrets or out of the repository', async () => {
    const outside = tempFolder({ 'private.md': 'SAYOUTSIDE' });
    const session = await chats.start({
      'CLAUDE.md': `See @docs/1.md, and @my\\ notes.md. Use @types/node.\n\`@code.md\`\n\`\`\`\n@code.md\n\`\`\`\n@.env @${outside}/private.md`,
      'docs/1.md': 'SAY1 @2.md @../CLAUDE.md',
      'docs/2.md': 'SAY2 @3.md',
      'docs/3.md': 'SAY3 @4.md',
      'docs/4.md': 'SAY4 @5.md',
      'docs/5.md': 'SAY5',
      'my notes.md': 'SAYNOTES',
      'code.md': 'SAYCODE',
      '.env': '# SAYSECRET\nTOKEN=7Hq2Zr9Lw4Xv8Tb1',
    });
    symlinkSync(join(outside, 'private.md'), session.path('AGENTS.md'));
    await session.say('Go');
    assert.deepEqual(told(), ['SAY1', 'SAYNOTES', 'SAY2', 'SAY3', 'SAY4']);
    assert.match(notices(session).join('|'), /AGENTS\.md leads out.*\.env may hold secrets.*private\.md leads out/);
  });

  it('of a subfolder or a kind of file arrive when the agent first works there, once, also over a reload', async () => {
    const session = await chats.start({
      'api/AGENTS.md': 'SAYAPI',
      'api/v1/CLAUDE.md': 'SAYV1',
      'api/v1/a.py': '',
      'web/AGENTS.md': 'SAYWEB',
      'node_modules/x/AGENTS.md': 'SAYPACKAGE',
      '.cursor/rules/ts.mdc': front(
        'description: Types: strict\r\nglobs: *.{ts,tsx},lib/**\r\nalwaysApply: false',
        'SAYTS',
      ),
      '.github/instructions/py.instructions.md': front('applyTo: "**/*.py"', 'SAYPY'),
      '.claude/rules/top.md': front('paths:\n  - v1/**\n  - **/*.go', 'SAYGO'),
    });
    await session.call('read_file', { file_path: 'node_modules/x/index.js' });
    assert.deepEqual(told(), []);
    await session.call('read_file', { file_path: 'api/v1/a.py' });
    assert.deepEqual(told(), ['SAYPY', 'SAYAPI', 'SAYV1']);
    assert.match(chats.lastText(), /From api\/AGENTS\.md, for api\/:/);

    const again = await session.reopen();
    await again.edit('api/new/b.tsx', '', 'new');
    await again.call('move_file', { file_path: 'api/v1/a.py', new_path: 'web/a.go' });
    assert.deepEqual(told(), ['SAYPY', 'SAYAPI', 'SAYV1', 'SAYTS', 'SAYGO', 'SAYWEB']);
    assert.equal(notices(again)[1], 'Following .cursor/rules/ts.mdc');
    assert.equal(new Set(chats.anthropic.requests.map(({ system, tools }) => JSON.stringify([system, tools]))).size, 1);
  });

  it('are cut when they would crowd out the work, and the chat says so', async () => {
    const session = await chats.start(
      Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`.claude/rules/${n}.md`, `${n}`.repeat(45_000)])),
    );
    await session.say('Go');
    assert.ok(history().length < 155_000);
    assert.match(notices(session)[0], /3\.md, \S+4\.md \(cut for length\), \S+5\.md \(cut/);
  });

  const skills = {
    '.claude/skills/release/SKILL.md': front(
      'name: release\ndescription: Use when: cutting\n  a release\nallowed-tools: Bash(*)',
      'SAYRELEASE $ARGUMENTS',
    ),
    '.agents/skills/deploy/SKILL.md': front('description: Deploys\ndisable-model-invocation: true', 'SAYDEPLOY'),
    '.claude/skills/broken/SKILL.md': front('description: ["a', 'SAYBROKEN'),
    '.claude/commands/fix.md': 'SAYFIX',
    '.cursor/rules/sql.mdc': front('description:\u00a0Writing SQL\nalwaysApply: false', 'SAYSQL'),
  };
  const atHome = () =>
    tempFolder({
      '.agents/skills/release/SKILL.md': front('description: Mine', 'SAYSHADOWED'),
      '.claude/skills/notes/SKILL.md': `\ufeff${front('description: >\n  Takes notes', 'SAYNOTES').replaceAll('\n', '\r\n')}`,
      '.claude/skills/notes/more/style.txt': 'SAYSTYLE',
      '.claude/skills/notes/.env': 'SAYSECRET',
      'diary.md': 'SAYDIARY',
    });

  it('skills are listed by description, and loaded with their files on demand', async () => {
    const session = await chats.start(skills, { home: atHome() });
    await session.say('Go');
    assert.match(
      chats.lastText(),
      /\n- release: Use when: cutting a release\n- sql: Writing SQL\n- notes: Takes notes</,
    );
    assert.deepEqual(told(), []);
    assert.match(notices(session).join(), /broken\/SKILL\.md has front matter that is not valid YAML/);

    const paths = [
      'release',
      'notes',
      'notes/more/style.txt',
      'notes/.env',
      'notes/../../../diary.md',
      'deploy',
      'nope',
    ];
    const results = await session.calls(...paths.map((it) => ['read_file', { file_path: `skill:${it}` }]));
    assert.deepEqual(
      results.map(({ isError }) => isError),
      [false, false, false, true, true, true, true],
    );
    assert.deepEqual(told(), ['SAYRELEASE', 'SAYNOTES', 'SAYSTYLE']);
  });

  it('/name calls a skill or a command with its arguments, and grants nothing', async () => {
    const session = await chats.start(skills);
    await session.say('/release 2.0 $&');
    assert.match(chats.lastText(), /The user called \/release[^]*SAYRELEASE 2\.0 \$&/);
    assert.ok(notices(session).includes('Using the skill release'));
    assert.match(
      (await session.call('run_command', { command: 'touch made', access: 'unsandboxed' })).text,
      /declined/,
    );
    await session.say('/deploy');
    await session.say('/fix it');
    assert.deepEqual(told(), ['SAYRELEASE', 'SAYDEPLOY', 'SAYFIX']);
    await assert.rejects(session.say('/relaese'), /not a skill/);
  });
});
