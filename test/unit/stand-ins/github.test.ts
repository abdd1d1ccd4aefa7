import assert from 'node:assert/strict';
import { startGitHub } from '../../stand-ins/github';

describe('The GitHub stand-in', () => {
  it('lists what breaks GitHub’s published descriptions, in a request or in its own reply', async () => {
    const github = await startGitHub();
    const repository = github.addRepository();
    const headers = { authorization: `Bearer ${github.token}`, 'x-github-api-version': '2022-11-28' };
    async function problemWith(path: string, body?: object) {
      await fetch(`${github.url}/api/${path}`, { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) });
      return github.rejections.splice(0).join();
    }
    try {
      const pulls = 'v3/repos/acme/app/pulls';
      assert.equal(await problemWith(`${pulls}?state=all`), '');
      assert.match(await problemWith(`${pulls}?state=merged`), /state must be equal to one of/);
      assert.match(await problemWith(pulls, { head: 'a' }), /required property 'base'/);
      assert.match(await problemWith(pulls, { head: 'a', base: 'main', isDraft: true }), /additional properties/);
      const query = 'query Colour { repository(owner: "acme", name: "app") { colour } }';
      assert.match(await problemWith('graphql', { query }), /Cannot query field "colour"/);
      repository.finishCheck('abc', 'green');
      assert.match(await problemWith('v3/repos/acme/app/commits/abc/check-runs'), /Its reply: .*conclusion/);
      assert.equal((await fetch(github.logAddress('A log'), { headers })).status, 401);
    } finally {
      await github.close();
    }
  });
});
