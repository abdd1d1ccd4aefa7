import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gitRepository } from '../../test/support/temp';
import type { Agent } from './agents';
import { median } from './figures';
import { range, sourceFile, sourcePath } from './sources';

export const STEPS = 110;

/** A repository in which each file is to be read and then edited. */
export function createTask(steps: number) {
  const files = range(steps / 2);
  const folder = gitRepository(Object.fromEntries(files.map((index) => [sourcePath(index), sourceFile(index)])));
  const isEdited = (index: number) => readFileSync(join(folder, sourcePath(index)), 'utf8').includes('= 200;');
  return {
    folder,
    isEdited,
    callsOf: (agent: Agent) =>
      files.map(sourcePath).flatMap((path) => [agent.read(path), agent.edit(path, '= 100;', '= 200;')]),
    checkDone: () => assert.ok(files.every(isEdited), 'The agent did not write every edit'),
  };
}

/** Of a task's steps. */
export function mediansOf(steps: number[]) {
  const ofKind = (kind: number) => median(steps.filter((_, step) => step % 2 === kind));
  return { step: median(steps), read: ofKind(0), edit: ofKind(1) };
}
