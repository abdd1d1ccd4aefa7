import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import type { ApprovalRequest } from '../../../src/agent/approval';
import { runCalls } from '../../../src/agent/calls';
import { createMemoryJournal, newHeader } from '../../../src/agent/journal/journal';
import { textOf } from '../../../src/agent/model';
import type { Tool } from '../../../src/agent/tool';
import { openStagingArea } from '../../../src/workspace/changes/staging-area';
import { createDiskWorkspace } from '../../../src/workspace/disk/workspace';
import { createSecrets } from '../../../src/workspace/secrets/secrets';
import { serve } from '../../stand-ins/http';
import { eventually } from '../../support/eventually';
import { repositoryRoot } from '../../support/paths';
import { tempFolder } from '../../support/temp';

/** What a conversation in `folder` gives its tools. */
export function scopeIn(folder = tempFolder(), tools = []) {
  const roots = [{ name: 'project', path: folder }];
  const searchWorker = join(repositoryRoot, 'dist', 'search-worker.js');
  const workspace = createDiskWorkspace({ roots: () => roots, searchWorker });
  const area = openStagingArea(createMemoryJournal(newHeader({ system: '', tools })), workspace);
  return {
    area,
    secrets: createSecrets({ workspace, extraGlobs: () => [], ownKeys: () => [] }),
    seen: new Map(),
    acceptAs: () => undefined,
    untilReviewed: async () => void (await eventually(async () => (await area.reviews()).length === 0)),
  };
}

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
