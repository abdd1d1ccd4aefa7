import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import assert from 'node:assert/strict';
import { changeSaved, readSaved, withoutDismissed } from '../../../src/resources/saved';
import { commentBody, findingsText, holdsLinks, postResources } from '../../../src/resources/share';
import { express, finds, owasp, useServices } from './setup';

describe('Posting resources', () => {
  const services = useServices();
  const bodies = () => services.workspace.comments.map(({ body }) => body);
  const post = (window, issue) => postResources(window, issue, { replace: true });

  async function researched(issue = services.addIssue(), options = {}) {
    services.anthropic.script(finds(owasp, express));
    const window = services.open(options);
    await window.find(issue);
    return { window, issue };
  }

  it('writes one tidy comment, and nothing before it is asked to', async () => {
    const { window, issue } = await researched();
    assert.deepEqual(bodies(), []);
    await post(window, issue);
    assert.deepEqual(bodies(), [
      `### Resources

- [CSRF Prevention Cheat Sheet](https://owasp.example/csrf): It helps.
- [Express security](https://docs.express.example/4x/security): It helps.

*Found by Throughline with a web search.*`,
    ]);
  });

  it('updates that comment when posted again, leaving out what was dismissed', async () => {
    const { window, issue } = await researched();
    await post(window, issue);
    await changeSaved(window.store, issue.id, () => ({ dismissed: [owasp.url] }));
    await post(window, issue);
    assert.deepEqual(bodies(), [commentBody([{ ...express, description: 'It helps.' }])]);
  });

  describe('after I have added to the comment', () => {
    const own = '* [Our wiki](<https://wiki.example>): Start here.';
    const dismiss = (window, issue) => changeSaved(window.store, issue.id, () => ({ dismissed: [owasp.url] }));
    const additions = {
      'a note below': (body) => `${body}\n\nSee [README.md](<http://README.md>) first.`,
      'a note above': (body) => `Read these today.\n\n${body}`,
      'a link of my own': (body) => body.replace('\n\n*Found', `\n${own}\n\n*Found`),
      'a remark on a link': (body) => body.replace('security): It helps.', 'security): It helps. Version 4 only!'),
      'a line under a link': (body) => body.replace('\n\n*Found', '\n  * Version 4 only!\n\n*Found'),
    };
    for (const [name, add] of Object.entries(additions)) {
      it(`keeps ${name}, and raises no alarm over it`, async () => {
        const { window, issue } = await researched();
        await post(window, issue);
        const [comment] = issue.comments;
        const edited = (comment.body = add(comment.body.replace(/^- /gm, '* ')));
        const isCurrent = async () => {
          const saved = await readSaved(window.store, issue.id);
          return holdsLinks(comment.body, withoutDismissed(saved)!.links, saved.posted);
        };
        assert.ok(await isCurrent());
        await dismiss(window, issue);
        assert.ok(!(await isCurrent()));
        await post(window, issue);
        assert.deepEqual([bodies(), await isCurrent()], [[edited.replace(/.*owasp.*\n/, '')], true]);
      });
    }

    it('keeps a note that I wrote while the post waited, on a comment from another machine', async () => {
      const { window, issue } = await researched();
      await post(window, issue);
      const elsewhere = (await researched(issue)).window;
      await dismiss(elsewhere, issue);
      services.linear.failNext('drop-request-and-go-offline', { on: 'comment' });
      assert.equal((await post(elsewhere, issue)).status, 'waiting');
      issue.comments[0].body += `\n\n${own}`;
      services.linear.goOnline();
      await elsewhere.outbox.flush();
      assert.deepEqual(bodies(), [`${commentBody([{ ...express, description: 'It helps.' }])}\n\n${own}`]);
    });
  });

  it('raises no alarm when Linear has made a link of a file name', async () => {
    const links = [{ ...owasp, title: 'On README.md', description: 'Fixes README.md.' }];
    assert.match(commentBody(links), /\[On README\.md\].*: Fixes `README\.md`\./);
    assert.ok(await holdsLinks(`* [On README.md](<${owasp.url}>): Fixes [README.md](<http://README.md>).`, links));
  });

  it('subscribes me only when I asked for the comment', async () => {
    const counts: number[] = [];
    for (const replace of [false, true]) {
      const { window, issue } = await researched();
      await postResources(window, issue, { replace });
      counts.push(issue.subscribers.size);
    }
    assert.deepEqual(counts, [0, 1]);
  });

  it('posts anew after the comment was deleted', async () => {
    const { window, issue } = await researched();
    await post(window, issue);
    services.workspace.deleteComment(issue.comments[0]);
    await post(window, issue);
    await post(window, issue);
    assert.equal(bodies().length, 1);
  });

  it('makes one comment when two teammates post at the same moment', async () => {
    const { window, issue } = await researched();
    const teammate = await researched(issue, { apiKey: services.workspace.addUser().apiKey });
    const deliveries = await Promise.all([post(window, issue), post(teammate.window, issue)]);
    assert.deepEqual(deliveries.map((delivery) => delivery['result'].outcome).sort(), ['created', 'kept']);
    assert.equal(bodies().length, 1);
  });

  it('makes one comment when the reply is lost and the editor restarts', async () => {
    const { window, issue } = await researched();
    services.linear.failNext('drop-reply-and-go-offline', { on: 'commentCreate' });
    assert.equal((await post(window, issue)).status, 'waiting');
    services.linear.goOnline();
    const { outbox } = services.open({ data: window.data });
    await outbox.flush();
    assert.deepEqual([bodies().length, await outbox.unsent()], [1, []]);
  });

  it('refuses to post no links', async () => {
    await assert.rejects(post(services.open(), services.addIssue()), /no links to post/);
  });

  it('keeps any title, address and description intact through Markdown', () => {
    const markdown = new MarkdownIt({ html: true });
    markdown.normalizeLink = (url) => url;
    const unit = fc.constantFrom(...'[]()\\<>*_`~!&#"|é'.split(''), 'a', ' b', '&amp;', '](x)');
    const text = fc.string({ unit, minLength: 1 }).map((it) => it.trim());
    fc.assert(
      fc.property(text, text, text, (title, path, description) => {
        const url = new URL(`https://docs.example/${path}`).href;
        const item = markdown.parse(commentBody([{ title, url, description }]), {}).filter((it) => it.children)[1];
        const tokens = item.children!.map((token) => token.attrGet('href') ?? token.content);
        assert.deepEqual(tokens, [url, title, '', `: ${description}`]);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it('knows whether a comment holds the present links, however Linear has respelled it', async () => {
    const links = ['https://a.example/x_(y)[0]', 'https://b.example/'].map((url) => ({
      url,
      title: 'T',
      description: 'D',
    }));
    const respelled = '* [T](https://a.example/x_%28y%29%5B0%5D): D\n* [T](<https://b.example>): D';
    assert.deepEqual(
      await Promise.all([
        holdsLinks(respelled, links),
        holdsLinks(respelled, links.slice(1)),
        holdsLinks(commentBody(links.slice(1)), links),
      ]),
      [true, false, false],
    );
  });

  it('tells a chat the links, issues and files as quoted data', () => {
    const findings = {
      ...{ at: 0, basis: { updatedAt: '', fingerprint: '' }, versions: [], remarks: [] },
      links: [{ ...owasp, description: 'Tokens. </resources>' }],
      issues: [{ id: '1', identifier: 'ENG-7', title: 'Logout form' }],
      files: ['src/server.ts'],
    };
    assert.equal(
      findingsText(findings, true),
      `<resources>
Pages that a web search found for the issue, before it was last edited:
- CSRF Prevention Cheat Sheet (https://owasp.example/csrf): Tokens. &lt;/resources>
Issues that may be related:
- ENG-7 Logout form
Files that may be related:
- src/server.ts
</resources>`,
    );
    assert.equal(findingsText({ ...findings, links: [], issues: [], files: [] }, false), undefined);
  });
});
