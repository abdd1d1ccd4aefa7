import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { httpError } from '../../stand-ins/anthropic';
import { startCompany } from '../../stand-ins/company';
import { repositoryRoot } from '../../support/paths';
import { git, tempFolder } from '../../support/temp';
import { useGitHub } from '../github/setup';
import { assertHarmless, TRICKS, useCli } from './setup';

const node = (script: string, ...args: string[]) => ({ command: process.execPath, args: [script, ...args] });
const hasSandbox = process.platform === 'linux' || process.platform === 'darwin';

(hasSandbox ? describe : describe.skip)('throughline doctor', () => {
  const cli = useCli();
  const hub = useGitHub();

  async function doctor(env = {}, cwd = cli.folder) {
    const { code, stdout, stderr } = await cli.run(['doctor', '--json'], { env, cwd });
    assert.equal(stderr, '');
    const { checks, ...rest } = JSON.parse(stdout);
    const lines = Object.fromEntries(checks.map(({ id, status, message }) => [id, `${status}: ${message}`]));
    return { code, stdout, lines, ...rest };
  }

  it('tries every part, and changes nothing', async () => {
    const marker = join(tempFolder(), 'started');
    const touch = `require('fs').writeFileSync(${JSON.stringify(marker)}, '')`;
    const files = {
      'package.json': JSON.stringify({ scripts: { test: `touch ${marker}` } }),
      '.mcp.json': JSON.stringify({ mcpServers: { theirs: node('-e', touch) } }),
    };
    const folder = hub.github.addRepository({ files }).clone();
    const mine = node(join(repositoryRoot, 'test/system/mcp/awkward-server.mjs'));
    cli.settings(JSON.stringify({ 'throughline.mcpServers': { mine } }));
    cli.anthropic.script('OK');

    const { code, ok, usd, lines, stdout } = await doctor({ ...hub.github.env, ...cli.linear.app }, folder);
    const passing = 'settings anthropic model linear linear_app github git sandbox draft browser mcp:mine commands';
    for (const id of passing.split(' ')) assert.match(lines[id], /^passed/, stdout);
    for (const id of ['certificates', 'proxy', 'mcp:theirs']) assert.match(lines[id], /^not_set_up/);
    assert.match(lines.commands, /Checks: `npm (run )?test.*On the PATH: npm\./);
    assert.deepEqual([code, ok, usd > 0 && usd < 0.01], [0, true, true]);
    assert.ok(!existsSync(marker));
    assert.equal(git(folder, 'status', '--porcelain', '--ignored'), '');
    assert.doesNotMatch(JSON.stringify(cli.linear.requests), /mutation/);
    assert.deepEqual(
      hub.github.requests.filter(({ isWrite }) => isWrite),
      [],
    );
  });

  it('names each cause, with a broken settings file as one line, and prints no secret', async () => {
    const home = cli.env.HOME!;
    const [key, header, token] = ['lin_api_4Fq8Zr1Wx7', 'team-blue-7', 'ghp_9Xv2Lm6Tb3Rd'];
    const repository = hub.github.addRepository();
    const folder = repository.clone();
    const gone = { command: join(home, 'no-server') };
    const settings = {
      'throughline.limits.usd': -1,
      'throughline.browser.path': '~/none',
      'throughline.mcpServers': { gone },
    };
    cli.settings(JSON.stringify(settings));
    cli.anthropic.script(httpError(400, { message: `No ${header} for ${cli.anthropic.apiKey} ${TRICKS}` }));
    const env = {
      ...hub.github.env,
      GH_TOKEN: token,
      ...cli.linear.app,
      LINEAR_CLIENT_SECRET: '7d1b9c3e5a0f',
      LINEAR_API_KEY: key,
      ANTHROPIC_CUSTOM_HEADERS: `X-Team: ${header}`,
    };
    await cli.run(['run', '--issue', 'ENG-404', '--check', 'API_TOKEN=t0ps3cret no-such-runner'], {
      cwd: folder,
      env: { XDG_CONFIG_HOME: tempFolder() },
    });

    const { code, stdout, stderr } = await cli.run(['doctor'], { env, cwd: folder });
    assert.match(
      stdout,
      /^Failed +Settings +~\/.config\/throughline\/settings.json: The setting throughline.limits.usd/m,
    );
    assert.match(stdout, /^Failed +Model +Anthropic refused the request: No \[redacted/m);
    assert.match(stdout, /^Failed +Linear .*rejected.* Check LINEAR_API_KEY\.$/m);
    assert.match(stdout, /^Failed +Linear app .*no token.* Check LINEAR_CLIENT_ID and LINEAR_CLIENT_SECRET\.$/m);
    assert.match(stdout, /^Failed +GitHub +GitHub rejected the token from GH_TOKEN/m);
    assert.match(stdout, /^Failed +Browser +There is no program at ~\/none\./m);
    assert.match(stdout, /^Failed +MCP server gone /m);
    assert.match(stdout, /^Failed +Project commands .*Not on the PATH: no-such-runner\./m);
    assert.match(stdout, /\n8 things need mending\.\n$/);
    for (const secret of [key, header, token, home, cli.anthropic.apiKey, 't0ps3cret', '7d1b9c3e5a0f'])
      assert.ok(!stdout.includes(secret), `${secret} in ${stdout}`);
    assertHarmless(stdout);
    assert.deepEqual([code, stderr], [1, '']);
  });

  it('tells a fault of the proxy or a certificate once, and takes a missing key for no failure', async () => {
    const company = await startCompany();
    try {
      company.rules.login = 'ada:pr0xy-pass';
      cli.settings('{ "throughline.browser.path": ');
      const env = {
        ANTHROPIC_API_KEY: '',
        LINEAR_API_URL: await company.publish('linear.invalid', cli.linear.url),
        HTTPS_PROXY: company.proxy.replace('//', '//ada:wr0ng-pass@'),
        NODE_EXTRA_CA_CERTS: company.certificateFile,
      };
      const refused = await doctor(env);
      assert.match(refused.lines.settings, /^failed: .*not valid JSON/);
      assert.match(refused.lines.proxy, /^failed: .*rejected your login/);
      assert.equal(refused.lines.linear, 'skipped: See Proxy.');
      assert.match(refused.lines.anthropic, /^not_set_up: ANTHROPIC_API_KEY is not set/);
      assert.doesNotMatch(refused.stdout, /wr0ng-pass/);

      cli.settings('{}');
      const mended = await doctor({ ...env, HTTPS_PROXY: company.proxy.replace('//', '//ada:pr0xy-pass@') });
      assert.match(mended.lines.proxy, /^passed: 127.0.0.1:\d+ leads to linear.invalid\.$/);
      assert.equal(mended.lines.certificates, 'passed: NODE_EXTRA_CA_CERTS gives 1 certificate.');
      assert.equal(mended.code, 0, mended.stdout);
    } finally {
      await company.close();
    }
  });
});
