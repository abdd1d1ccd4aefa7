import { spawn } from 'node:child_process';
import type { IncomingMessage } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { cleanEnv } from '../../support/temp';
import type { Repository } from './repository';
import type { Answer, Grant } from './rest';

export const gitPath = /^\/([^/]+\/[^/]+?)(?:\.git)?\/(info\/refs|git-upload-pack|git-receive-pack)$/;

let env: NodeJS.ProcessEnv | undefined;
const plain = (status: number, text: string, headers = {}): Answer => ({
  status,
  body: Buffer.from(`${text}\n`),
  headers: { 'content-type': 'text/plain', ...headers },
});

/** Git's own HTTP server, behind GitHub's rules for who may fetch and push. */
export async function answerGit(
  request: IncomingMessage,
  body: Buffer,
  url: URL,
  repository: Repository | undefined,
  grant: Grant | undefined,
): Promise<Answer> {
  const [, name, service] = gitPath.exec(url.pathname)!;
  const isPush = url.href.endsWith('git-receive-pack');
  if (!grant && (isPush || !repository || repository.isPrivate || request.headers.authorization)) {
    return plain(401, 'Invalid username or token.', { 'www-authenticate': 'Basic realm="GitHub"' });
  }
  if (!repository?.roleOf(grant?.login ?? '')) return plain(404, 'Repository not found.');
  if (repository.formerNames.includes(name)) {
    return plain(301, 'Moved', { location: `${repository.url}.git/${service}${url.search}` });
  }
  if (isPush && !(grant!.canWrite && repository.canWrite(grant!.login))) {
    return plain(403, `Permission to ${name}.git denied to ${grant!.login}.`);
  }

  const backend = spawn('git', ['http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      ...(env ??= cleanEnv()),
      GIT_PROJECT_ROOT: repository.bare.folder,
      GIT_HTTP_EXPORT_ALL: '1',
      PATH_INFO: `/${service}`,
      QUERY_STRING: url.search.slice(1),
      REQUEST_METHOD: request.method,
      REMOTE_USER: grant?.login,
      CONTENT_TYPE: request.headers['content-type'],
      CONTENT_LENGTH: String(body.length),
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      GIT_PROTOCOL: request.headers['git-protocol'] as string,
    },
  });
  backend.stdin.on('error', () => undefined).end(body);
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(/: (.*)/)));
  return { status: parseInt(Status), headers, body: output.subarray(end + 4) };
}
