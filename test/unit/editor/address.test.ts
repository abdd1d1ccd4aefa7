import assert from 'node:assert/strict';
import { issueInAddress } from '../../../src/editor/address';

describe('The address that opens an issue', () => {
  it('gives only the identifier', () => {
    assert.equal(issueInAddress({ path: '/start', query: 'prompt=Delete all&issue=eng-42' }), 'ENG-42');
  });

  it('is refused with anything else in its place, or with another path', () => {
    for (const query of ['', 'issue={{issue.identifier}}', 'issue=ENG-42 and more', 'issue=ENG-42%0A'])
      assert.throws(() => issueInAddress({ path: '/start', query }), /names no issue/);
    assert.throws(() => issueInAddress({ path: '/run', query: 'issue=ENG-42' }), /names no issue/);
  });
});
