import { join } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import { statsOf } from '../../base/storage/signature';
import { entriesIn, nameIn } from '../../shell/draft/tree';
import { readJUnit } from './formats';
import { BROKEN, joined, readReport, type Runner, testName, type TestResults } from './report';

const [PYTEST, RSPEC] = ['pytest.xml', 'rspec.json'];
const JAVA_REPORT = /(^|\/)(target\/(surefire|failsafe)-reports|build\/test-results\/[^/]+)\/TEST-[^/]+\.xml$/;

const rspecSchema = z.object({
  examples: z.array(z.object({ full_description: z.string(), status: z.string() })),
  summary: z.object({ errors_outside_of_examples_count: z.number().default(0) }),
});

const captures = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map((it) => it[1] ?? '');
const sum = (numbers: string[]): number => numbers.reduce((total, it) => total + Number(it), 0);

/** For a runner that names only its failures, and then counts them. */
const counted = (failed: string[], counts: string[]): TestResults[] => [
  { passed: [], failed, isComplete: counts.length > 0 && sum(counts) === failed.length },
];

/** For a runner that reports in parts. */
const asOne = (parts: TestResults[], isCutShort: boolean): TestResults[] =>
  parts.length > 0 ? [joined(isCutShort ? [...parts, BROKEN] : parts)] : [];

function readGo(output: string): TestResults[] {
  const failed: string[] = [];
  const tests: string[] = [];
  for (const [, test, name] of output.matchAll(/^\s*--- FAIL: (\S+)|^FAIL\t(\S+)/gm)) {
    if (test) tests.push(test);
    else failed.push(...(tests.length > 0 ? tests.splice(0) : ['']).map((it) => testName(name, it)));
  }
  // A package that panics or does not build leaves tests unrun.
  const isCutShort = /^panic: |^FAIL\t.*\[(build|setup) failed\]/m.test(output);
  return /^(ok +|FAIL)\t/m.test(output) ? [{ passed: [], failed, isComplete: !isCutShort && tests.length === 0 }] : [];
}

function readCargo(output: string, steps: string[]): TestResults[] {
  const targets = output.split(/^(?= +(?:Running|Doc-tests) )/m).filter((part) => /^ +(Running|Doc-tests) /.test(part));
  const reports = targets.map((part) => {
    const target = /^ +(?:Running (?:unittests )?)?([^(\n]+)/.exec(part)?.[1]?.trim();
    const named = (pattern: RegExp): string[] =>
      captures(part, pattern).map((name) => testName(target, name.replace(/ \(line \d+\)/, '')));
    const failed = named(/^test (.+) \.\.\. FAILED$/gm);
    const count = /^test result: .* (\d+) failed;/m.exec(part)?.[1];
    return { passed: named(/^test (.+) \.\.\. ok$/gm), failed, isComplete: Number(count) === failed.length };
  });
  return asOne(reports, !steps.some((it) => it.includes('--no-fail-fast')));
}

function filesUnder(root: string, folder = ''): string[] {
  return entriesIn(join(root, folder)).flatMap((entry) => {
    if (!entry.isDirectory()) return nameIn(folder, entry.name);
    return ['.git', 'src', 'classes', 'node_modules'].includes(entry.name)
      ? []
      : filesUnder(root, nameIn(folder, entry.name));
  });
}

export const OTHER_RUNNERS: Runner[] = [
  {
    starts: /\bpy\.?test\b/,
    prepare: ({ reports }) => ({
      PYTEST_ADDOPTS: `--maxfail=0 --continue-on-collection-errors --junitxml=${JSON.stringify(join(reports, PYTEST))}`,
    }),
    read(output, { reports }) {
      const report = readJUnit(readReport(reports, PYTEST));
      return [/^!+ .*(Interrupt|stopping after)/m.test(output) ? { ...report, isComplete: false } : report];
    },
  },
  {
    starts: /-m unittest\b|\bmanage\.py test\b/,
    read: (output) =>
      counted(
        captures(output, /^={70}\n(?:FAIL|ERROR): (.+)$/gm),
        captures(/^FAILED \(.*\)$/m.exec(output)?.[0] ?? '', /(?<!expected )(?:failures|errors)=(\d+)/g),
      ),
  },
  { starts: /\bgo test\b(?!.*-failfast)/, read: readGo },
  { starts: /\bcargo (\+\S+ )?test\b/, read: (output, _, steps) => readCargo(output, steps) },
  {
    starts: /\b(mvnw?|gradlew?)\b.*\b(test|verify|check|build|package)\b/,
    read(output, { folder, reports }) {
      const startedAt = statsOf(reports)?.mtimeMs ?? 0;
      const files = filesUnder(folder).filter(
        (name) => JAVA_REPORT.test(name) && (statsOf(join(folder, name))?.mtimeMs ?? 0) >= startedAt,
      );
      // A class with no test of its own has an empty report.
      const all = files.map((name) => readReport(folder, name)).filter((xml) => xml.includes('<testcase'));
      const isCutShort = /^\[INFO\] .* SKIPPED$|COMPILATION ERROR|Compilation failed/m.test(output);
      return asOne(all.map(readJUnit), isCutShort);
    },
  },
  {
    starts: /\brspec\b|\brake spec\b/,
    prepare: ({ reports }) => ({
      SPEC_OPTS: `--no-fail-fast --format progress --format json --out ${JSON.stringify(join(reports, RSPEC))}`,
    }),
    read(_, { reports }) {
      const report = parseJson(readReport(reports, RSPEC), rspecSchema);
      if (!report) return [BROKEN];
      const named = (status: string): string[] =>
        report.examples.flatMap((it) => (it.status === status ? it.full_description : []));
      const isComplete = report.summary.errors_outside_of_examples_count === 0;
      return [{ passed: named('passed'), failed: named('failed'), isComplete }];
    },
  },
  {
    // Minitest names a failure on the next line, and test-unit on the same.
    starts: /\b(rake|rails) test\b|\bruby .*-Itest\b|\bruby .*_test\.rb/,
    read: (output) =>
      counted(
        captures(output, /^ *(?:\d+\) )?(?:Failure|Error):\s(.+?\)(?=:|$)|.+?(?= \[.*\]:$|:$))/gm),
        captures(/^\d+ (runs|tests), \d+ assertions, .*$/m.exec(output)?.[0] ?? '', /(\d+) (?:failures|errors)/g),
      ),
  },
];
