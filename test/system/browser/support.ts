import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import type { ApprovalRequest } from '../../../src/agent/approval';
import { runCalls } from '../../../src/agent/calls';
import { createMemoryJournal, newHeader } from '../../../src/agent/journal/journal';
import { textOf } from '../../../src/agent/model';
import type { Tool } from '../../../src/agent/tool';
import { startChatTools } from '../../../src/app/tools';
import { createScope } from '../../../src/chat/setup';
import { serve } from '../../stand-ins/http';
import { testApp } from '../../support/app';
import { tempFolder } from '../../support/temp';

/** What a conversation in `folder` gives its tools. */
export function scopeIn(folder = tempFolder(), tools = []) {
  return createScope(createMemoryJournal(newHeader({ system: '', tools })), testApp([folder]), () => undefined);
}

/** How the product starts the browser, with `path` as the user's setting. */
export const launcher = (path = '') =>
  startChatTools(testApp([], { settings: { 'browser.path': path } }), { warn: assert.fail }).launch;

/** Calls a tool as the loop does. `answer` is the choice that the user clicks if asked; without one they decline. */
export async function callTool(
  { area: { journal }, secrets }: ReturnType<typeof scopeIn>,
  tool: Tool,
  input: unknown,
  { answer = '', signal = new AbortController().signal, onProgress = (_) => void _ } = {},
) {
  const asked: ApprovalRequest[] = [];
  const decide = async (request: ApprovalRequest) => {
    asked.push(request);
    return answer ? { approved: true, choice: answer, values: {} } : { approved: false };
  };
  const id = crypto.randomUUID();
  const agent = { journal, tools: [tool], approver: { decide }, redact: secrets.redact, onProgress };
  await runCalls(agent, [{ id, name: tool.definition.name, input }], signal);
  const { content = [], isError, line } = journal.entries.find((it) => it.type === 'result' && it.id === id) ?? {};
  return { asked, isError, line, text: textOf(content), images: content.filter(({ type }) => type === 'image') };
}

/** Serves each page by its path. A function answers by itself. */
export async function servePages(pages) {
  const requests: string[] = [];
  const server = await serve(async (request, response) => {
    requests.push(request.url!);
    const page = pages[request.url!];
    if (typeof page === 'function') return page(response, request);
    response.writeHead(page === undefined ? 404 : 200, { 'content-type': 'text/html; charset=utf-8' });
    response.end(page ?? 'Not found');
  });
  return { ...server, requests, port: new URL(server.url).port };
}

export function shellScript(body: string) {
  const file = join(tempFolder({ program: `#!/bin/sh\n${body}\n` }), 'program');
  chmodSync(file, 0o755);
  return file;
}
