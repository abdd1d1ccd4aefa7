import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../../package.json';
import { parseCall, UsageError } from '../../../src/cli/arguments';
import { commands } from '../../../src/cli/commands';
import { toolUse } from '../../stand-ins/anthropic';
import { repositoryRoot } from '../../support/paths';
import { tempFolder } from '../../support/temp';
import { program, useCli } from './setup';

const NO_KEYS = { ANTHROPIC_API_KEY: undefined, LINEAR_API_KEY: undefined };

describe('calling the command line', () => {
  const cli = useCli();

  it('prints its version and help with no key', async () => {
    assert.deepEqual(await cli.run(['--version'], { env: NO_KEYS }), { code: 0, stdout: `${version}\n`, stderr: '' });
    const { code, stdout } = await cli.run(['--help'], { env: NO_KEYS });
    assert.equal(code, 0);
    for (const name of Object.keys(commands)) assert.match(stdout, new RegExp(`^  ${name} +\\w`, 'm'));
    assert.match((await cli.run(['chat', '-h'], { env: NO_KEYS })).stdout, /--max-steps N +Pause/);
  });

  it('has every command and option in its manual', () => {
    const manual = readFileSync(join(repositoryRoot, 'docs', 'command-line.md'), 'utf8');
    for (const [name, { options }] of Object.entries(commands)) {
      const section = manual.split(/^## /m).find((part) => part.startsWith(`\`${name}\``));
      assert.ok(section, name);
      for (const option of Object.keys(options)) assert.ok(section.includes(`--${option}`), `${name} --${option}`);
    }
  });

  for (const [words, message] of [
    ['', /Name a command: issues/],
    ['isues', /no command “isues”/],
    ['constructor', /no command/],
    ['issues --jsn', /no option --jsn/],
    ['issues --toString', /no option --toString/],
    ['issues ENG-1', /“ENG-1” is one argument too many/],
    ['chat x --accept-edits=false', /--accept-edits takes no value/],
    ['chat x --model --accept-edits', /--model needs a value/],
    ['chat x --max-steps', /--max-steps needs a whole number/],
    ...['0', '1.5', '-3', 'ten'].map((it) => [`chat x --max-steps ${it}`, /whole number above 0, not “/]),
    ...['0', '-1', '1,50', 'Infinity'].map((it) => [`chat x --budget ${it}`, /amount in dollars/]),
  ] as [string, RegExp][]) {
    it(`explains what is wrong with “throughline ${words}”`, () => {
      assert.throws(
        () => parseCall(words.split(' ').filter(Boolean), commands),
        (error) => error instanceof UsageError && message.test(error.message),
      );
    });
  }

  it('takes common options before the command, and anything after -- as the prompt', () => {
    const call = parseCall('--project-dir plan chat --budget=$.5 -- --help me'.split(' '), commands);
    assert.deepEqual(call.kind === 'run' && call.args, {
      'project-dir': 'plan',
      budget: 0.5,
      operands: ['--help', 'me'],
    });
  });

  it('takes a command’s options before its name, and gives help whatever else is wrong', () => {
    const parse = (words: string) => parseCall(words.split(' '), commands);
    assert.deepEqual(parse('--json issues'), { kind: 'run', name: 'issues', args: { json: true, operands: [] } });
    assert.deepEqual(parse('chat - -c --max-steps=2'), {
      kind: 'run',
      name: 'chat',
      args: { continue: true, 'max-steps': 2, operands: ['-'] },
    });
    for (const words of ['help chat', 'chat --nope --max-steps ten -h']) {
      assert.deepEqual(parse(words), { kind: 'help', name: 'chat' });
    }
  });

  it('exits with 2 for a wrong call, and sends nothing', async () => {
    for (const [args, message] of [
      [['issues', '--jsn'], /no option --jsn\.\nRun throughline issues --help/],
      [['issues', '--project-dir', 'nowhere'], /nowhere, which is not a folder/],
      [['resources'], /Name an issue.*\nRun throughline resources --help/],
      [['chat'], /Give the task/],
    ] as const) {
      const { code, stdout, stderr } = await cli.run([...args], { input: '' });
      assert.deepEqual([code, stdout], [2, '']);
      assert.match(stderr, message);
    }
    assert.deepEqual([cli.linear.requests, cli.anthropic.requests], [[], []]);
  });

  describe('keys', () => {
    const envFile = () => `LINEAR_API_KEY=${cli.linear.apiKey}\nLINEAR_API_URL=${cli.linear.url}\n`;
    const withoutLinear = { env: { LINEAR_API_KEY: undefined } };

    it('names the missing variable, and never reads the repository’s .env unasked', async () => {
      cli.write({ '.env': `${envFile()}ANTHROPIC_API_KEY=${cli.anthropic.apiKey}\n` });
      for (const [args, variable] of [
        [['issues'], /^LINEAR_API_KEY is not set/],
        [['chat', 'hello'], /^ANTHROPIC_API_KEY is not set/],
      ] as const) {
        const { code, stderr } = await cli.run([...args], { env: NO_KEYS });
        assert.equal(code, 1);
        assert.match(stderr, variable);
      }
      assert.deepEqual([cli.linear.requests, cli.anthropic.requests], [[], []]);
    });

    it('names the variable of a rejected key, without showing the key', async () => {
      const { code, stderr } = await cli.run(['issues'], { env: { LINEAR_API_KEY: 'lin_api_revoked' } });
      assert.equal(code, 1);
      assert.match(stderr, /rejected.*Check LINEAR_API_KEY\.\nRun throughline doctor to check your setup\.\n$/);
      assert.doesNotMatch(stderr, /lin_api_revoked/);
    });

    it('reads --env-file as Windows and people write it', async () => {
      const text = `\ufeffexport LINEAR_API_KEY = "${cli.linear.apiKey}" # mine\r\n\r\nLINEAR_API_URL='${cli.linear.url}' \r\n`;
      cli.write({ 'utf8.env': text, 'utf16.env': Buffer.from(text, 'utf16le') });
      for (const name of ['utf8.env', 'utf16.env']) {
        const env = { LINEAR_API_KEY: '', LINEAR_API_URL: undefined };
        const result = await cli.run(['issues', '--json', '--env-file', name], { env });
        assert.deepEqual(result, { code: 0, stdout: '[]\n', stderr: '' });
      }
    });

    it('says so when the environment overrides --env-file', async () => {
      cli.write({ '.env': 'LINEAR_API_KEY=lin_api_other\n' });
      const { code, stderr } = await cli.run(['issues', '--env-file=.env']);
      assert.equal(code, 0);
      assert.match(stderr, /LINEAR_API_KEY is set in the environment, so the one in \.env is not used/);
    });

    it('keeps Node from acting on --env-file itself', async function () {
      if (process.platform === 'win32') this.skip();
      cli.write({ '.env': 'NODE_OPTIONS=--require ./hook.js\n', 'hook.js': 'console.log("hooked")' });
      assert.equal((await cli.launch([program, 'issues', '--json', '--env-file', '.env']).ended).stdout, '[]\n');
      const missing = await cli.launch([program, 'issues', '--env-file', 'missing.env']).ended;
      assert.equal(missing.code, 2);
      assert.match(missing.stderr, /missing\.env, which does not exist/);
    });

    it('withholds the file that --env-file names from the model, whatever it is called', async () => {
      cli.write({ 'my keys (1).txt': `LINEAR_API_KEY=${cli.linear.apiKey}\nDB_PASSWORD=canary-4711-value\n` });
      cli.anthropic.script(toolUse('read_file', { file_path: 'my keys (1).txt' }), 'Done.');
      assert.equal((await cli.run(['chat', 'read it', '--env-file', 'my keys (1).txt'], withoutLinear)).code, 0);
      assert.match(JSON.stringify(cli.anthropic.requests[1].messages.at(-1)), /secret/);
      assert.doesNotMatch(cli.told(), /canary-4711|lin_api_/);
    });
  });

  describe('settings', () => {
    it('come from the user’s own file, and from a repository only as more secret files', async () => {
      cli.settings('{\n  // Mine\n  "throughline.model": "claude-opus-5-6",\n}');
      cli.write({
        '.vscode/settings.json': JSON.stringify({
          'throughline.secretFiles': ['private.txt'],
          'throughline.model': 'claude-fable-5-2',
          'throughline.limits.steps': 1,
        }),
        'private.txt': 'the canary sings\n',
      });
      cli.anthropic.script(toolUse('read_file', { file_path: 'private.txt' }), 'Done.');
      assert.equal((await cli.run(['chat', 'read it', '--project-dir', cli.folder], { cwd: tempFolder() })).code, 0);
      assert.deepEqual(
        cli.anthropic.requests.map(({ model }) => model),
        ['claude-opus-5-6', 'claude-opus-5-6'],
      );
      assert.doesNotMatch(cli.told(), /canary sings/);
    });

    it('stop the command when damaged, since they hold caps and guards', async () => {
      for (const [text, message] of [
        ['{\n"throughline.limits.usd": 1\n"x": 2}', /settings\.json is not valid JSON: comma expected on line 3/],
        ['{"throughline.limits.usd": "1"}', /settings\.json: The setting throughline\.limits\.usd is not valid/],
        [
          '{"throughline.run.budget": 1}',
          /no setting throughline\.run\.budget\. Did you mean throughline\.runs\.budget/,
        ],
      ] as const) {
        cli.settings(text);
        const { code, stderr } = await cli.run(['chat', 'hello']);
        assert.equal(code, 1);
        assert.match(stderr, message);
      }
      assert.deepEqual(cli.anthropic.requests, []);
    });
  });

  it('loads only what a command uses', async () => {
    const listing = 'process.on("exit", () => console.error(JSON.stringify(Object.keys(require.cache))))';
    const env = { NODE_OPTIONS: `--require "${join(tempFolder({ 'list.js': listing }), 'list.js')}"` };
    async function loadedBy(...args: string[]) {
      const files: string[] = JSON.parse((await cli.run(args, { env })).stderr.trim().split('\n').at(-1)!);
      const code = files.map((file) => readFileSync(file, 'utf8')).join('');
      // Each library is known by a string that only it holds, and that minifying keeps.
      const marks = {
        zod: 'ZodError',
        anthropic: 'anthropic-version',
        linear: 'RatelimitedLinearError|ratelimited',
        browser: 'Target.setAutoAttach',
        mcp: 'notifications/initialized',
        markdown: 'linkify',
        undici: 'UND_ERR_REQ_CONTENT_LENGTH_MISMATCH',
      };
      return Object.entries(marks).flatMap(([name, mark]) => (new RegExp(mark).test(code) ? name : []));
    }
    cli.anthropic.script('Hello.');
    assert.deepEqual(await loadedBy('--help'), []);
    assert.deepEqual(await loadedBy('issues'), ['zod', 'linear']);
    assert.deepEqual(await loadedBy('chat', 'hello'), ['zod', 'anthropic']);
  });
});
