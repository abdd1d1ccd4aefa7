import assert from 'node:assert/strict';
import { listView } from '../../../../src/editor/issues/views';
import { bestMatch, filterGroups } from '../../../../src/webview/issues/filter';
import { useLinear } from '../client/setup';

describe('The issue filter', () => {
  const t = useLinear();
  let groups;
  const shown = (filter: string) => filterGroups(groups, filter).flatMap(({ rows }) => rows.map((it) => it.identifier));

  beforeEach(async () => {
    t.workspace.addIssue({ number: 43, title: 'Follow up on ENG-4 and ENG-9', state: 'In Progress', cycle: 12 });
    t.workspace.addIssue({ number: 44, title: 'Read UTF-8', state: 'In Progress', cycle: 2 });
    t.workspace.addIssue({ number: 2, title: 'Zurück in 2 steps', cycle: 7, project: 'Phase 1' });
    t.workspace.addIssue({ number: 4, title: 'Sign in', project: 'Phase 2' });
    t.workspace.addIssue({ number: 5, title: 'Sign out', cycle: 3 }).cycle!.name = 'Polish';
    groups = listView(await t.connect().assignedIssues(), 'state', Infinity)!.groups;
  });

  it('puts the issue that it names before one that mentions it', () => {
    for (const filter of ['ENG-4', ' eng-4 ', '4']) assert.deepEqual(shown(filter).slice(0, 2), ['ENG-4', 'ENG-43']);
    assert.deepEqual(shown('eng-4'), ['ENG-4', 'ENG-43']);
  });

  it('takes a number whole, and with the name that it numbers', () => {
    const filters = ['cycle 2', 'cycle 1', 'cycle 3', 'phase 2', 'zuruck 2', 'sign 5'];
    assert.deepEqual(filters.map(shown), [['ENG-44'], [], ['ENG-5'], ['ENG-4'], ['ENG-2'], ['ENG-5']]);
  });

  it('opens no other issue for an identifier that is not in the list', () => {
    assert.deepEqual(
      ['ENG-4', 'ENG-9', 'utf-8'].map((filter) => bestMatch(groups, filter)?.identifier),
      ['ENG-4', undefined, 'ENG-44'],
    );
  });
});
