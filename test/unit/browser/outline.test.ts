import assert from 'node:assert/strict';
import { showsText } from '../../../src/browser/outline';

const shows = (page, text) => showsText({ role: 'StaticText', name: page }, text);

describe('expecting a number', () => {
  for (const [page, text] of [
    ['Total: 1.5', 'Total: 1'],
    ['Total: 1,000', 'Total: 1'],
    ['2.5 stars', '5 stars'],
    ['-1 left', '1 left'],
    ['Balance: −$20', '$20'],
    ['Balance: -$20', '20'],
  ]) {
    it(`does not find "${text}" in "${page}"`, () => assert.equal(shows(page, text), false));
  }

  for (const [page, text] of [
    ['Total: 1.', 'Total: 1'],
    ['Pages 1, 2', 'Pages 1'],
    ['ENG-42', '42'],
    ['Rows 1-20 shown', '20 shown'],
    ['Tea - 2 cups', '2 cups'],
    ['Balance: -$20.50', '-$20.50'],
  ]) {
    it(`finds "${text}" in "${page}"`, () => assert.equal(shows(page, text), true));
  }
});
