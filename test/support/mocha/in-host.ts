import Mocha, { reporters } from 'mocha';
import { appendFileSync } from 'node:fs';
import { format } from 'node:util';
import Reporter from './reporter';

/** Runs mocha inside the extension host, whose console does not reach the terminal. `load` defines the tests. */
export async function runInHost(load: () => void) {
  const { THROUGHLINE_TEST_OUTPUT: output = '', THROUGHLINE_TEST_GREP: grep } = process.env;
  const print = (...values: unknown[]) => appendFileSync(output, `${format(...values)}\n`);
  reporters.Base.consoleLog = print;

  const mocha = new Mocha({ reporter: Reporter, grep, timeout: 140_000, slow: 5000, forbidOnly: true });
  mocha.suite.emit('pre-require', globalThis, 'host', mocha);
  try {
    load();
  } catch (error) {
    it('loads the tests', () => Promise.reject(error));
    mocha.grep(/(?:)/);
  }
  await new Promise((resolve) => mocha.run(resolve));
}
