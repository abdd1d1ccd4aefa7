import assert from 'node:assert/strict';
import { readChecks } from '../../../src/browser/checks/check-files';
import { storedPermissions } from '../../../src/shell/commands/permissions';
import { tempFolder } from '../../support/temp';
import { storeWith } from './fixture';

describe('Command permissions stored in format 1', () => {
  it('still apply to their workspace', async () => {
    const prefixes = [
      { words: ['npm', 'test'], sandboxed: true },
      { words: ['git', 'show'], sandboxed: false },
    ];
    const grants = { version: 1, prefixes, envFiles: true };
    const store = storeWith({
      'commands/2b9416ba52c3678668f5f136ec511b737e22b5ddb1101018499265b48d2ea7a7.json': grants,
    });
    assert.deepEqual(await storedPermissions(store, () => ['/projects/web', '/projects/api']).read(), grants);
  });
});

describe('A check saved in format 1', () => {
  it('opens with every field and kind of step', async () => {
    const root = tempFolder({
      '.throughline/checks/pin-a-note.yaml': `version: 1
serve: npm start
port: 3000
origins:
  - https://cdn.example.com
steps:
  - open: /notes?page=1
  - type: '007'
    into: textbox "Note"
  - click: button "Pin it" (2)
  - press: Control+a
  - expect: 'Order #12: 1.50'
  - expect_no: A note needs some text
`,
    });
    const [{ name, check }] = await readChecks(root);
    assert.equal(name, 'pin-a-note');
    assert.deepEqual(check, {
      serve: 'npm start',
      port: 3000,
      origins: ['https://cdn.example.com'],
      steps: [
        { open: '/notes?page=1' },
        { type: '007', into: 'textbox "Note"' },
        { click: 'button "Pin it" (2)' },
        { press: 'Control+a' },
        { expect: 'Order #12: 1.50' },
        { expect_no: 'A note needs some text' },
      ],
    });
  });
});
