import sax from 'sax';
import { Parser, type Result } from 'tap-parser';
import { BROKEN, testName, type TestResults } from './report';

export function readJUnit(xml: string): TestResults {
  const results: TestResults = { passed: [], failed: [], isComplete: true };
  const parser = sax.parser(true);
  let test: { name: string; list: string[] | undefined } | undefined;
  parser.onerror = (error) => {
    throw error;
  };
  parser.onopentag = ({ name, attributes }) => {
    const { classname, name: title } = attributes as Record<string, string | undefined>;
    if (name === 'testcase') test = { name: testName(classname, title), list: results.passed };
    else if (test && (name === 'failure' || name === 'error')) test.list = results.failed;
    else if (test?.list === results.passed && name === 'skipped') test.list = undefined;
  };
  parser.onclosetag = (name) => {
    if (name === 'testcase') test?.list?.push(test.name);
  };
  try {
    parser.write(xml).close();
    return test ? results : BROKEN;
  } catch {
    return BROKEN;
  }
}

/** One report for each TAP stream in a command's output. A group counts only if it fails with no test of its own failing. */
export function readTap(output: string): TestResults[] {
  const streams = output.split(/^(?=TAP version \d+$)/m).filter((part) => part.startsWith('TAP version'));
  return streams.map((stream) => {
    const results: TestResults = { passed: [], failed: [], isComplete: false };
    const parser = new Parser(({ plan, count, bailout }) => (results.isComplete = !bailout && plan.end === count));
    collect(parser, [], results);
    parser.end(stream);
    return results;
  });
}

function collect(parser: Parser, groups: string[], results: TestResults): void {
  let failedBefore: number | undefined;
  parser.on('child', (child: Parser) => {
    failedBefore = results.failed.length;
    collect(child, [...groups, child.name], results);
  });
  parser.on('assert', ({ ok, name, skip, todo }: Result) => {
    const isToldByItsTests = failedBefore !== undefined && (ok || results.failed.length > failedBefore);
    failedBefore = undefined;
    if (!skip && !todo && !isToldByItsTests) (ok ? results.passed : results.failed).push(testName(...groups, name));
  });
}
