import { createServer } from 'node:http';
import { boardPage } from './views.js';

const MAX_FORM_LENGTH = 10_000;

export function createApp(notes = []) {
  function showBoard(request, response) {
    send(response, 200, boardPage(notes));
  }

  async function pinNote(request, response) {
    const form = await readForm(request);
    if (!form) return send(response, 413, 'That note is too long.');

    const text = form.get('text')?.trim();
    if (!text) return send(response, 400, 'A note needs some text.');

    notes.unshift({ text, pinnedAt: new Date() });
    response.writeHead(303, { location: '/' }).end();
  }

  return createServer((request, response) => {
    const route = `${request.method} ${request.url}`;
    if (route === 'GET /') showBoard(request, response);
    else if (route === 'POST /notes') pinNote(request, response).catch(() => response.destroy());
    else send(response, 404, 'There is no such page.');
  });
}

async function readForm(request) {
  let body = '';
  for await (const chunk of request.setEncoding('utf8')) {
    body += chunk;
    if (body.length > MAX_FORM_LENGTH) return undefined;
  }
  return new URLSearchParams(body);
}

function send(response, status, html) {
  response.writeHead(status, { 'content-type': 'text/html; charset=utf-8' }).end(html);
}
