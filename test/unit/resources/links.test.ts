import assert from 'node:assert/strict';
import { parseDomains } from '../../../src/resources/domains';
import { ground, usablePages } from '../../../src/resources/links';

const page = (url: string) => ({ url, title: 'Page title' });
const resource = (url: string, text = {}) => ({ url, title: 'Title', description: 'Helps.', ...text });
const shown = (submitted: string[], found: string[], allowed: string[] = [], blocked: string[] = []) =>
  ground(
    submitted.map((url) => resource(url)),
    usablePages(found.map(page), parseDomains(allowed, blocked)),
  ).map(({ url }) => url);

describe('Links', () => {
  const real = 'https://www.docs.example/Array_(type)?b=2&a=1';

  for (const spelling of [
    'http://docs.example/Array_(type)/?a=1&b=2',
    'HTTPS://WWW.DOCS.EXAMPLE:443/Array_%28type%29?b=2&a=1#invented-anchor',
    `${real}&utm_source=model`,
  ]) {
    it(`shows the search’s own address, once, for ${spelling}`, () => {
      assert.deepEqual(shown([spelling, real], [real]), [real]);
    });
  }

  it('takes no other page of a site that was found', () => {
    const others = [
      'https://docs.example',
      'https://docs.example/Array_(type)?a=2',
      'https://docs.example/array_(type)',
    ];
    assert.deepEqual(shown([...others, 'not a url'], [real]), []);
    assert.deepEqual(shown(['https://app.example/#/b'], ['https://app.example/#/a']), []);
  });

  it('shows only plain http(s) addresses, even if the search returned others', () => {
    const odd = [
      'javascript:alert(1)',
      'command:workbench.action.quit',
      'file:///etc/hosts',
      'https://a.example@b.example/',
    ];
    assert.deepEqual(shown(odd, odd), []);
  });

  it('shows a handful at most', () => {
    const many = Array.from({ length: 20 }, (_, index) => `https://docs.example/${index}`);
    assert.deepEqual(shown(many, many), many.slice(0, 6));
  });

  it('lets no invented address through in a title or description', () => {
    const description =
      '<cite index="1-2">See</cite> [this](https://a.example/x),\n www.b.example or https://c.example/y.';
    const [link] = ground([resource(real, { title: 'https://d.example', description })], [page(real)]);
    assert.deepEqual(link, { url: real, title: 'Page title', description: 'See this, … or ….' });
  });

  it('matches a domain with its subdomains and a path with what is under it', () => {
    const urls = ['a.example/x', 'docs.a.example./x', 'nota.example/x', 'b.example/docs/x', 'b.example/docs-old'].map(
      (address) => `https://${address}`,
    );
    assert.deepEqual(shown(urls, urls, ['a.example', 'b.example/docs']), [urls[0], urls[1], urls[3]]);
    assert.deepEqual(shown(urls, urls, [], ['a.example', 'b.example/docs/*']), [urls[2], urls[4]]);
  });

  it('reads domains as people type them, and names one that it cannot read', () => {
    const typed = [' Example.com ', 'https://www.example.com/', '*.example.com', '.example.com', '', 'bücher.example'];
    assert.deepEqual(parseDomains(typed, []).allowed, ['example.com', 'xn--bcher-kva.example']);
    for (const bad of ['a.example, b.example', 'a.example,b.example', 'ex*.com']) {
      assert.throws(
        () => parseDomains([], [bad]),
        (error: Error) => error.message.includes(`“${bad}” is not a domain`),
      );
    }
  });
});
