import assert from 'node:assert/strict';
import { sendBack } from '../../../src/runs/decisions/send-back';
import { toolUse, webFetch } from '../../stand-ins/anthropic';
import { edits, finish, proofOf } from './agent';
import { OPTIONS, useRuns } from './setup';

const [SPEC, OWN] = ['https://spec.example/a', 'https://own.example/b'];

describe('A run’s agent', () => {
  const runs = useRuns();

  it('asks, waits for a person, and goes on in the same conversation with their answer', async () => {
    const { run, folder } = runs.project([{ description: `See ${SPEC}` }]);
    const ask = toolUse('ask_user', { question: 'Which store?', options: ['Redis', 'Postgres'] });
    runs.script({
      'ENG-1': [[webFetch(SPEC, 'The spec'), webFetch(OWN, 'Leaked'), ...edits('a'), ask], [finish(proofOf('a'))]],
    });
    const first = await run({ effort: 'low' });
    assert.deepEqual(first.outcomes, ['ENG-1 waiting']);
    assert.ok(runs.workspace.comments.some(({ body }) => /Which store\?[^]*Redis.*Postgres/.test(body)));
    const [request] = runs.anthropic.requests;
    assert.deepEqual([request.output_config, request.cache_control], [{ effort: 'low' }, { type: 'ephemeral' }]);
    assert.match(runs.told('ENG-1'), /Branch name: .*eng-1[^]*Branch: throughline\/eng-1\\nTop of the tree: .*src\//);
    assert.match(request.tools.find(({ name }) => name === 'run_command').description, /There is no sandbox/);

    const { host, withWorks } = runs.open(folder);
    const second = await withWorks(
      await (
        await sendBack(host, first.attempts[0].id, { note: 'Postgres', settings: OPTIONS })
      ).ended,
    );
    assert.deepEqual(second.outcomes, ['ENG-1 done']);
    assert.equal(second.attempts[0].journalId, first.attempts[0].journalId);
    assert.match(
      runs.told('ENG-1'),
      /The spec.*url_not_in_prior_context.*The user answered:"},{"type":"text","text":"Postgres"/,
    );
    assert.doesNotMatch(runs.told('ENG-1'), /interrupted/);
  });
});
