/**
 * Node loads this before each script that a check starts. In Jest, Vitest or Mocha, however deep in a project's own scripts,
 * it asks for a report beside the usual output, and then takes itself out of what the tests inherit. `ID.run` says that a
 * runner started, and `ID.report` is its report.
 */
export const NODE_HOOK = String.raw`
const fs = require('fs');
const path = require('path');

function start(format) {
  const file = path.join(__dirname, process.pid + '-' + Math.random().toString(36).slice(2));
  fs.writeFileSync(file + '.run', JSON.stringify({ format, folder: process.cwd() }));
  const options = (process.env.NODE_OPTIONS || '').replace('--require ' + JSON.stringify(__filename), '').trim();
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
  return file + '.report';
}

function watchMocha(Runner) {
  const run = Runner.prototype.run;
  Runner.prototype.run = function () {
    Runner.prototype.run = run;
    const file = start('mocha');
    const report = { passed: [], failed: [] };
    this.on('pass', (test) => report.passed.push(test.fullTitle()));
    this.on('fail', (test) => report.failed.push(test.fullTitle()));
    this.on('end', () => fs.writeFileSync(file, JSON.stringify({ ...report, isComplete: !this.suite.bail() })));
    return run.apply(this, arguments);
  };
}

try {
  const script = fs.realpathSync(process.argv[1]);
  const has = (flag) => process.argv.some((word) => word.startsWith(flag));
  if (/\/vitest\/vitest\.mjs$/.test(script) && !has('--outputFile')) {
    const usual = has('--reporter') ? [] : ['--reporter=default'];
    process.argv.splice(2, 0, ...usual, '--reporter=junit', '--outputFile.junit=' + start('junit'));
  } else if (/\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/.test(script) && !has('--json') && !has('--outputFile')) {
    process.argv.splice(2, 0, '--json', '--outputFile=' + start('jest'));
  } else if (/\/mocha\/(bin|lib\/cli)\/[^/]+$/.test(script)) {
    const mocha = require(script.replace(/\/(bin|lib\/cli)\/[^/]+$/, ''));
    watchMocha(mocha.Runner || mocha.default.Runner);
  }
} catch {}
`;
