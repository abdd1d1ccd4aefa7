import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { gitIn } from '../../../src/base/git';
import { createGitHubAccess } from '../../../src/github/access';
import { findForge } from '../../../src/github/forge';
import { parseAddress } from '../../../src/git/remote-address';
import { cleanEnv, git, gitRepository, tempFolder } from '../../support/temp';

/** Has a login for one host. As the real one does, it prints a variable's token for any host. */
const GH = `#!/bin/sh
[ -n "$GH_ENTERPRISE_TOKEN" ] && echo "$GH_ENTERPRISE_TOKEN" && exit
[ "$3" = --hostname=git.corp.example ] && echo from-gh`;

(process.platform === 'win32' ? describe.skip : describe)('Finding GitHub', () => {
  let bin: string;
  before(() => chmodSync(join((bin = tempFolder({ gh: GH })), 'gh'), 0o755));

  function accessWith(variables = {}, more = {}) {
    const env = cleanEnv({ ...variables, PATH: `${bin}${delimiter}${process.env.PATH}` });
    return createGitHubAccess(
      { variable: (name) => variables[name], ...more },
      () => env,
      () => [],
    );
  }

  async function found(remotes: Record<string, string>, variables = {}, settings: string[] = []) {
    const folder = gitRepository();
    for (const [name, url] of Object.entries(remotes)) git(folder, 'remote', 'add', name, url);
    if (settings.length) git(folder, 'config', ...settings);
    const forge = await findForge(gitIn(folder, { env: cleanEnv() }), accessWith(variables));
    return forge.kind === 'other' ? 'other' : `${forge.server.api} ${forge.base.repository} ${forge.head.repository}`;
  }

  it('reads each form of a remote’s address', () => {
    const forms = ['https://me:pw@github.com/acme/app.git/', 'git@GitHub.com:acme/app.git', 'github.com:/acme/app'];
    for (const form of [...forms, 'ssh://git@github.com:22/acme/app', 'git://github.com/acme/app.git']) {
      const { site, path } = parseAddress(form)!;
      assert.equal(`${site}/${path}`, 'https://github.com/acme/app', form);
    }
    for (const folder of ['/srv/app.git', '../app', 'C:\\app', 'file:///srv/app']) assert.ok(!parseAddress(folder));
  });

  it('tells the server and the repositories from the remotes and the variables', async () => {
    const cloud = 'https://api.github.com';
    assert.equal(
      await found({ origin: 'gh:a/b' }, {}, ['url.git@github.com-work:.insteadOf', 'gh:']),
      `${cloud} a/b a/b`,
    );
    assert.equal(
      await found({ origin: 'git@github.com:me/b', upstream: 'https://github.com/a/b' }),
      `${cloud} a/b me/b`,
    );
    assert.equal(await found({ origin: '/srv/app.git' }, { GITHUB_REPOSITORY: 'x/y' }), `${cloud} x/y x/y`);
    assert.equal(await found({ origin: 'https://acme.ghe.com/a/b' }), 'https://api.acme.ghe.com a/b a/b');
    assert.equal(await found({ origin: 'git@git.corp.example:a/b' }), 'https://git.corp.example/api/v3 a/b a/b');
    const tokens = { GH_TOKEN: 'one', GH_ENTERPRISE_TOKEN: 'two' };
    assert.equal(await found({ origin: 'https://github.com.other.example/a/b' }, tokens), 'other');
    await assert.rejects(found({}), /has no remote/);
    await assert.rejects(
      found({ origin: 'git@github.com:a/b' }, { GITHUB_API_URL: 'http://corp.example' }),
      /must be https/,
    );
  });

  it('gives a token only to the server that it is for', async () => {
    const tokenFor = (site: string, variables: object, more = {}) =>
      accessWith(variables, more)
        .token({ site, api: '' })
        .then(
          ({ value }) => value,
          ({ info }) => info.code,
        );
    const both = { GH_TOKEN: 'first', GITHUB_TOKEN: 'second' };
    const corp = 'https://git.corp.example';
    const connected = async () => ({ value: 'editor', source: 'your GitHub account' });
    assert.equal(await tokenFor('https://github.com', both), 'first');
    assert.equal(await tokenFor('https://github.com', { GITHUB_TOKEN: 'second' }), 'second');
    assert.equal(await tokenFor('https://github.com', both, { connected }), 'editor');
    assert.equal(await tokenFor(corp, { ...both, GH_ENTERPRISE_TOKEN: 'third' }), 'from-gh');
    assert.equal(await tokenFor(corp, { ...both, GITHUB_API_URL: `${corp}/api/v3` }), 'first');
    assert.equal(await tokenFor('https://github.com', { ...both, GITHUB_API_URL: `${corp}/api/v3` }), 'github_sign_in');
    assert.equal(await tokenFor('https://other.ghe.com', both), 'github_sign_in');

    const access = accessWith();
    await access.token({ site: corp, api: '' });
    assert.deepEqual(access.seen(), ['from-gh']);
  });
});
