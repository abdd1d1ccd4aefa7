/** The `edit_file` calls that implement ENG-42 in the sample app. Each is one hunk. */
export const csrfEdits = [
  {
    file_path: 'src/server.js',
    old_content: "import { createServer } from 'node:http';\n",
    new_content:
      "import { randomBytes, timingSafeEqual } from 'node:crypto';\nimport { createServer } from 'node:http';\n",
  },
  {
    file_path: 'src/server.js',
    old_content: '    send(response, 200, boardPage(notes));\n',
    new_content: `    const token = tokenOf(request) ?? randomBytes(32).toString('hex');
    response.setHeader('set-cookie', \`csrf=\${token}; HttpOnly; SameSite=Strict\`);
    send(response, 200, boardPage(notes, token));
`,
  },
  {
    file_path: 'src/server.js',
    old_content: "'That note is too long.');\n",
    new_content: `'That note is too long.');
    if (!hasToken(request, form)) return send(response, 403, 'Reload the page.');
`,
  },
  {
    file_path: 'src/server.js',
    old_content: 'async function readForm(request) {\n',
    new_content: `function tokenOf(request) {
  return request.headers.cookie?.match(/(?:^|; )csrf=([0-9a-f]{64})/)?.[1];
}

// Another site can make a browser post the form, but it cannot read the token.
function hasToken(request, form) {
  const expected = Buffer.from(tokenOf(request) ?? '');
  const given = Buffer.from(form.get('csrf') ?? '');
  return given.length > 0 && given.length === expected.length && timingSafeEqual(given, expected);
}

async function readForm(request) {
`,
  },
  {
    file_path: 'src/views.js',
    old_content: 'export function boardPage(notes) {',
    new_content: "export function boardPage(notes, token = '') {",
  },
  {
    file_path: 'src/views.js',
    old_content: '    <button>Pin it</button>\n',
    new_content: `    <input type="hidden" name="csrf" value="\${escapeHtml(token)}">
    <button>Pin it</button>
`,
  },
  {
    file_path: 'test/server.test.js',
    old_content: "test('an empty note is refused', async () => {\n",
    new_content: `test('a form posted by another site is refused', async () => {
  const body = new URLSearchParams({ text: 'Forged' });
  assert.equal((await fetch(address('/notes'), { method: 'POST', body })).status, 403);
});

test('an empty note is refused', async () => {
`,
  },
];

export const csrfFiles = [...new Set(csrfEdits.map((edit) => edit.file_path))];

const isView = (edit: (typeof csrfEdits)[number]) => edit.file_path === 'src/views.js';

/** The first try forgets the form, so the tests fail. */
export const csrfFirstTry = csrfEdits.filter((edit) => !isView(edit));

/** Indented with tabs, which the formatter mends. */
export const csrfFix = csrfEdits
  .filter(isView)
  .map((edit) => ({ ...edit, new_content: edit.new_content.replace(/^ {4}(?=<input)/, '\t\t') }));

export const csrfSummary = `The form now carries a token that must match a \`SameSite=Strict\` cookie.

- \`src/server.js\` issues the token, and answers **403** to a post without it.
- \`src/views.js\` adds the hidden field.
- \`test/server.test.js\` posts a forged form.

It is formatted, and all four tests pass.

_Scripted demo reply._`;

export const csrfPlan = `1. In \`src/server.js\`, give each visitor a random token in a \`SameSite=Strict\` cookie.
2. In \`src/views.js\`, repeat it in a hidden field.
3. Answer **403** to a post whose field and cookie differ, and test that with a forged form.

Send \`implement this\` to go ahead.

_Scripted demo reply._`;

export const csrfHandIn = {
  summary:
    'The form carries a token that must match a cookie, and a post without it gets a 403. _Scripted demo reply._',
  proof: { command: 'npm test', files: ['test/server.test.js'] },
};
