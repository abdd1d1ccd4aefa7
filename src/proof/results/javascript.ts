import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import { entriesIn } from '../../shell/draft/tree';
import { readJUnit, readTap } from './formats';
import { NODE_HOOK } from './node-hook';
import { BROKEN, type Places, readReport, type Runner, testName, type TestResults } from './report';

/** Runs a script in each package of a workspace, and goes on after one fails. */
const IN_WORKSPACES = /\bnpm .*(--workspaces|-ws)\b|\bpnpm .*(-r|--recursive|--filter)\b/;
const NODE_TEST = /\b(node|tsx)\b.* --test(\s|$)/;

const runSchema = z.object({ format: z.enum(['junit', 'jest', 'mocha']), folder: z.string() });
const mochaSchema = z.object({ passed: z.array(z.string()), failed: z.array(z.string()), isComplete: z.boolean() });
const jestSchema = z.object({
  wasInterrupted: z.boolean().optional(),
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      assertionResults: z.array(
        z.object({ ancestorTitles: z.array(z.string()), title: z.string(), status: z.string() }),
      ),
    }),
  ),
});

function readJest(text: string, folder: string): TestResults {
  const report = parseJson(text, jestSchema);
  if (!report) return BROKEN;
  const tests = report.testResults.flatMap(({ name, status, assertionResults }) => {
    const file = relative(folder, name);
    const own = assertionResults.map((it) => ({
      name: testName(file, ...it.ancestorTitles, it.title),
      status: it.status,
    }));
    // A file that does not load has no test to fail.
    return status === 'failed' && !own.some((it) => it.status === status) ? [...own, { name: file, status }] : own;
  });
  const named = (status: string): string[] => tests.flatMap((it) => (it.status === status ? it.name : []));
  return { passed: named('passed'), failed: named('failed'), isComplete: !report.wasInterrupted };
}

const READERS: Record<z.infer<typeof runSchema>['format'], (text: string, folder: string) => TestResults> = {
  junit: readJUnit,
  jest: readJest,
  mocha: (text) => parseJson(text, mochaSchema) ?? BROKEN,
};

function readHooked({ reports, seenAt }: Places): TestResults[] {
  const runs = entriesIn(reports).filter(({ name }) => name.endsWith('.run'));
  return runs.map(({ name }) => {
    const run = parseJson(readReport(reports, name), runSchema);
    if (!run) return BROKEN;
    const read = READERS[run.format](readReport(reports, name.replace(/run$/, 'report')), run.folder);
    const inPackage = (test: string): string => testName(relative(seenAt, run.folder), test);
    return { ...read, passed: read.passed.map(inPackage), failed: read.failed.map(inPackage) };
  });
}

function hook({ reports }: Places): Record<string, string> {
  const file = join(reports, 'hook.cjs');
  writeFileSync(file, NODE_HOOK);
  return { NODE_OPTIONS: `--require ${JSON.stringify(file)}` };
}

/** How many of a workspace's packages failed, as npm or pnpm says. */
const failedPackages = (output: string): number =>
  Number(/^Summary: (\d+) fails/m.exec(output)?.[1] ?? output.match(/^npm (error|ERR!) +(in )?workspace\b/gm)?.length);

export const JAVASCRIPT_RUNNERS: Runner[] = [
  {
    starts: IN_WORKSPACES,
    prepare: (places) => ({ ...hook(places), npm_config_bail: 'false' }),
    read(output, places) {
      const reports = [...readHooked(places), ...readTap(output)];
      const isExplained = reports.filter(({ failed }) => failed.length > 0).length === failedPackages(output);
      return isExplained ? reports : [...reports, BROKEN];
    },
  },
  {
    starts: /(^|[\s/])(vitest|jest|_?mocha|react-scripts test)(\.m?js)?(\s|$)/,
    prepare: hook,
    read: (_, places) => readHooked(places),
  },
  {
    starts: new RegExp(`${NODE_TEST.source}|(^|\\s)(tape?|ava .*--tap)(\\s|$)`),
    // From Node 23, TAP is no longer what a pipe gets.
    prepare: (_, steps): Record<string, string> =>
      steps.some((it) => NODE_TEST.test(it)) && !steps.some((it) => it.includes('--test-reporter'))
        ? { NODE_OPTIONS: '--test-reporter=tap' }
        : {},
    read: readTap,
  },
];
