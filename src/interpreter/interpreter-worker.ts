import variant from '@jitl/quickjs-singlefile-cjs-release-sync';
import { parentPort, workerData } from 'node:worker_threads';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
} from 'quickjs-emscripten-core';
import { byteLength, clipToBytes } from '../base/text';
import type { WorkerMessage } from './interpreter';
import { PRELUDE } from './prelude';

// No handle is disposed here: the thread ends after one run, and its memory with it.

declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => never };

const MEMORY_MB = 256;
const PAGES_PER_MB = 16;
const STACK_BYTES = 1_000_000;
const MAX_TEXT_BYTES = 24_000;
/** QuickJS's JS_EVAL_FLAG_ASYNC, which allows `await` at the top and yields a promise of `{ value }`. */
const ASYNC_SCRIPT = 1 << 7;

const OUT_OF_MEMORY = `Out of memory: the limit is ${MEMORY_MB} MB. Work on less data at a time.`;

const post = (message: WorkerMessage): void => parentPort?.postMessage(message);

let consoleRoom = MAX_TEXT_BYTES;

function writeLine(line: string): void {
  if (consoleRoom < 0) return;
  post(cut(line, consoleRoom));
  consoleRoom -= byteLength(line) + 1;
  if (consoleRoom < 0) post('[The rest of the console output is cut.]');
}

function cut(text: string, bytes: number): string {
  const start = clipToBytes(text, bytes);
  return start.length === text.length ? text : `${start} [cut from ${text.length} characters]`;
}

/** The value that the code ends with, once every promise that can settle has. */
function evaluate(vm: QuickJSContext, code: string): { handle: QuickJSHandle; failed: boolean } {
  function settle(handle: QuickJSHandle): { handle: QuickJSHandle; failed: boolean } {
    vm.runtime.executePendingJobs();
    const state = vm.getPromiseState(handle);
    if (state.type === 'fulfilled') return { handle: state.value, failed: false };
    if (state.type === 'rejected') return { handle: state.error, failed: true };
    return { handle: vm.newString('The code waits on a promise that nothing will settle.'), failed: true };
  }

  const started = vm.evalCode(code, 'code', ASYNC_SCRIPT);
  if (started.error) {
    const returnsAtTop = vm.getString(vm.getProp(started.error, 'message')) === 'return not in a function';
    return returnsAtTop ? evaluate(vm, `(async () => {${code}\n})()`) : { handle: started.error, failed: true };
  }
  const script = settle(started.value);
  return script.failed ? script : settle(vm.getProp(script.handle, 'value'));
}

function lineOf(vm: QuickJSContext, error: QuickJSHandle): string {
  const line = /code:(\d+)/.exec(vm.getString(vm.getProp(error, 'stack')))?.[1];
  return line ? ` (line ${line})` : '';
}

async function main(code: string): Promise<void> {
  const wasmMemory = new WebAssembly.Memory({ initial: 16 * PAGES_PER_MB, maximum: MEMORY_MB * PAGES_PER_MB });
  const vm = (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }))).newContext();
  vm.runtime.setMaxStackSize(STACK_BYTES);
  const write = vm.newFunction('write', (line) => writeLine(vm.getString(line)));
  const show = vm.callFunction(vm.evalCode(PRELUDE, 'prelude').unwrap(), vm.undefined, write).unwrap();

  post({ started: true });
  const { handle, failed } = evaluate(vm, code);
  const shown = vm.callFunction(show, vm.undefined, handle);
  const text = vm.getString(shown.error ?? shown.value);
  const isError = failed || shown.error !== undefined;
  // With no memory left for an error object, QuickJS throws null, and cannot make text of it either.
  const isOutOfMemory = isError && /^(null|InternalError: out of memory|)$/.test(text);
  const result = isOutOfMemory ? OUT_OF_MEMORY : cut(text, MAX_TEXT_BYTES) + (failed ? lineOf(vm, handle) : '');
  post({ result, failed: isError });
}

// Recursion inside the engine, as in JSON.stringify, can exhaust this thread's stack before the engine's own.
main(workerData as string).catch((error: unknown) => post({ result: String(error), failed: true }));
