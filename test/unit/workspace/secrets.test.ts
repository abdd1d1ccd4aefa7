import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { secretValuesIn } from '../../../src/base/redaction/values';
import { secretNameTest } from '../../../src/workspace/secrets/names';
import { createSecrets } from '../../../src/workspace/secrets/secrets';
import { gitRepository, tempFolder, writeFiles } from '../../support/temp';
import { useChats } from '../chat/fixture';

const CANARY = 'canary-9f3Kq7Zp2Lx8';

describe('Secrets', () => {
  const chats = useChats();

  it('are in files known by name, and examples, templates and source files are not', () => {
    const isSecret = secretNameTest(['*.vault', 'config/prod/', '.env.sample']);
    const secret = [
      '.env',
      'api/.env.prod',
      '.ENV.local',
      '.env-test',
      'prod.env',
      '.envrc',
      'tls/server.key',
      'a.pem',
      'id_ed25519',
      '.npmrc',
      '.aws/config',
      'credentials.json',
      'secrets.prod.yaml',
      'terraform.tfstate',
      'examples/.env',
      'odd\nfolder/.env',
      'a.vault',
      'app-firebase-adminsdk-ab12c.json',
      'terraform.tfvars.json',
      'secrets/db_password.txt',
      'prod.env.local',
      'env.production',
      'certs/example.com.key',
      'config/prod/db.yml',
      '.env.sample',
    ];
    const open = [
      '.env.example',
      '.env.local.template',
      'example.env',
      '.env.dist',
      'id_rsa.pub',
      'src/env.ts',
      'src/secrets.ts',
      'credentials.ts',
      'src/credentials/index.ts',
      'keyboard.ts',
      '.environment',
      'config/production.yml',
    ];
    assert.deepEqual(
      secret.filter((name) => !isSecret(name)),
      [],
    );
    assert.deepEqual(open.filter(isSecret), []);
  });

  it('are the values that look like secrets, however the line is written', () => {
    const lines = {
      'API_KEY=abc123xyz': 'abc123xyz',
      'export DB_PASSWORD = "two words!" # old': 'two words!',
      "SESSION_SECRET='it#has#hashes'": 'it#has#hashes',
      'DB_CONNECTION="Server=db;User Id=sa;Password=Winter2026!x;"': 'Winter2026!x',
      'JDBC_URL=jdbc:postgresql://db/app?user=app&password=Winter2026x': 'Winter2026x',
      'DB_PASS_PROD=2024winter': '2024winter',
      'DB_PW=`back ticks`': 'back ticks',
      'ENCRYPTION_KEY_V2=correct-horse-battery': 'correct-horse-battery',
      'db.example.com:5432:app:me:pg-pass': 'pg-pass',
      'TOKEN=bare-value # comment': 'bare-value',
      '# OLD_TOKEN=commented-out': 'commented-out',
      'DATABASE_URL=postgres://app:hunter22@localhost:5432/app': 'hunter22',
      'ANYTHING=9f3Kq7Zp2Lx8Vb4Nm6Rt1': '9f3Kq7Zp2Lx8Vb4Nm6Rt1',
      'HOOK=https://hooks.example.com/x.y?sig=a1b2c3d4e5f6a7b8c9d0e1f2': 'a1b2c3d4e5f6a7b8c9d0e1f2',
      '//npm.example.com/:_authToken=short-token': 'short-token',
      '{"user": "app", "password": "json-pass"}': 'json-pass',
      '  client_secret: yaml-secret': 'yaml-secret',
      'machine example.com login me password netrc-pass': 'netrc-pass',
      MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj:
        'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj',
    };
    for (const [line, value] of Object.entries(lines)) {
      assert.deepEqual([...new Set(secretValuesIn(`A=1\r\n${line}\r\n`).map((it) => it.value))], [value], line);
    }
  });

  it('are never everyday values', () => {
    const lines = [
      'PORT=3000',
      '# The password should be long',
      '# Token: see-the-wiki',
      'URL=postgres://shop_app:shop_app@localhost/shop',
      'POSTGRES_USER=my-shop',
      'POSTGRES_PASSWORD=my-shop',
      'DB_PASSWORD=laravel',
      'SORT_KEY=created_at',
      'PARTITION_KEY=userId',
      'REFRESH_TOKEN_COOKIE=refreshToken',
      'TOKEN_ENDPOINT=/oauth/token',
      'PASSWORD_HASHER=argon2id',
      'USE_AUTH=google',
      'DEBUG=true',
      'HOST=localhost',
      'NODE_ENV=production',
      'USE_AUTH=false',
      'TOKEN_TTL=3600000',
      'TOKEN_LIFE=15minutes',
      'DB_PASSWORD=postgres',
      'API_KEY=changeme',
      'TOKEN_URL=https://example.com/oauth/token',
      'TOKEN_HEADER=Authorization',
      'PRIVATE_KEY=./certs/key.pem',
      'SECRET=${OTHER}',
      'BUCKET=my-company-production-assets-eu-west-1',
      'MODEL=claude-sonnet-5-6',
      'DATABASE_URL=postgres://postgres:postgres@localhost/app',
      '-----BEGIN PRIVATE KEY-----',
    ];
    assert.deepEqual(secretValuesIn(lines.join('\n')), []);
  });

  for (const [place, create] of [
    ['a repository', gitRepository],
    ['a plain folder', tempFolder],
  ]) {
    it(`reach no request or journal from ${place}, by read, search, link, mention, copy or paste`, async () => {
      const folder = create({
        '.gitignore': '.env*\n!.env.example\nprivate/\n',
        '.env.example': 'API_KEY=fill-me-in\n',
        'values.txt': 'NOTE=plain-but-private\n',
      });
      writeFiles(folder, {
        'api/.env.prod': Buffer.from(`\ufeffPORT=3000\r\nAPI_KEY=${CANARY}\r\nGREETING=hello-there\r\n`, 'utf16le'),
        'api/config.js': `listen(3000, '${CANARY}');\n`,
        'private/app/config/prod.env': 'TOKEN=from-an-ignored-folder\n',
        'log.txt': 'sent from-an-ignored-folder\n',
      });
      symlinkSync(join(folder, 'api/.env.prod'), join(folder, 'notes.txt'));
      symlinkSync(join(folder, 'values.txt'), join(folder, '.env'));
      const { calls, say, storage, journal } = await chats.start({}, { folder });

      const [env, link, example, copy, search, probe, write, move] = await calls(
        ['read_file', { file_path: 'api/.env.prod' }],
        ['read_file', { file_path: 'notes.txt' }],
        ['read_file', { file_path: '.env.example' }],
        ['read_file', { file_path: 'api/config.js' }],
        ['search_files', { pattern: 'API_KEY|GREETING|NOTE|listen' }],
        ['search_files', { pattern: 'canary-9' }],
        ['write_file', { file_path: 'api/.env.prod', content: '' }],
        ['move_file', { file_path: 'api/.env.prod', new_path: 'open.txt' }],
        ['read_file', { file_path: 'values.txt' }],
        ['read_file', { file_path: 'log.txt' }],
      );
      assert.match(env.text, /It sets: PORT, API_KEY, GREETING\./);
      assert.match(link.text, /withheld/);
      assert.equal(example.text, '1\tAPI_KEY=fill-me-in');
      assert.equal(copy.text, "1\tlisten(3000, '[redacted:API_KEY]');");
      assert.equal(
        search.text,
        ".env.example:1:API_KEY=fill-me-in\napi/config.js:1:listen(3000, '[redacted:API_KEY]');",
      );
      assert.match(probe.text, /No matches/);
      assert.deepEqual([write.isError, move.isError], [true, true]);

      chats.anthropic.script('Fine.');
      await say(
        `Look at @api/.env.prod @notes.txt @api/config.js. It is ${CANARY}, and mine is ${chats.anthropic.apiKey}`,
      );
      const everything = chats.sent() + readFileSync(join(storage, `${journal.header.id}.jsonl`), 'utf8');
      for (const value of [
        CANARY,
        'hello-there',
        'plain-but-private',
        'from-an-ignored-folder',
        chats.anthropic.apiKey,
      ]) {
        assert.ok(!everything.includes(value), value);
      }
    });
  }

  it('stay in a file that is edited around them, and a placeholder is never written', async () => {
    const files = { '.env': `API_KEY=${CANARY}`, 'a.js': `const key = '${CANARY}';\nrun();\n` };
    const { calls, acceptAll, text, storage, journal } = await chats.start(files);
    const [whole, inLine, around] = await calls(
      ['write_file', { file_path: 'a.js', content: "const key = '[redacted:API_KEY]';\n" }],
      ['edit_file', { file_path: 'a.js', old_content: "'[redacted:API_KEY]'", new_content: 'process.env.API_KEY' }],
      ['edit_file', { file_path: 'a.js', old_content: 'const key', new_content: 'const apiKey' }],
      ['edit_file', { file_path: 'a.js', old_content: "const apiKey = 'wrong';", new_content: '' }],
    );
    assert.match(whole.text, /placeholder/);
    assert.match(inLine.text, /placeholder/);
    assert.equal(around.isError, false);
    await acceptAll();
    assert.equal(text('a.js'), `const apiKey = '${CANARY}';\nrun();\n`);
    assert.ok(!(chats.sent() + readFileSync(join(storage, `${journal.header.id}.jsonl`), 'utf8')).includes(CANARY));
  });

  it('include a private key in a file of any name', async () => {
    const body = 'Q'.repeat(64);
    const files = {
      backup: `-----BEGIN RSA PRIVATE KEY-----\n${body}\n-----END RSA PRIVATE KEY-----\nafter\n`,
      'app.json': JSON.stringify({ key: `-----BEGIN PRIVATE KEY-----\n${body}\n-----END PRIVATE KEY-----` }),
    };
    const { calls } = await chats.start(files);
    const [read] = await calls(
      ['read_file', { file_path: 'backup' }],
      ['read_file', { file_path: 'app.json' }],
      ['search_files', { pattern: 'QQ' }],
    );
    assert.match(read.text, /2\t\[redacted:private_key\]\n.*\n4\tafter/);
    assert.ok(!chats.sent().includes('QQQQ'));
  });

  it('follow the setting before any file has been read', () => {
    const secrets = createSecrets({ workspace: undefined, extraGlobs: () => ['*.vault'], ownKeys: () => [] });
    assert.deepEqual(
      ['a.vault', 'a.txt'].map((name) => secrets.withholds({ file: name, name })),
      [true, false],
    );
  });

  it('can be extended by a setting', async () => {
    const { call } = await chats.start({ 'prod.vault': 'hidden' }, { secretFiles: ['*.vault'] });
    assert.match((await call('read_file', { file_path: 'prod.vault' })).text, /withheld/);
  });
});
