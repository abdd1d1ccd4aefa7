import { join } from 'node:path';
import { startProcess } from '../processes';
import { tempFolder } from '../temp';
import { type Profile, profileArguments } from './profile';
import type { EditorProgram } from './provision';

/** Spares each server after the first from compiling the editor again. */
let compileCache: string | undefined;

/** Serves on loopback. It asks for a password if `env` has a PASSWORD, and takes any free port unless it has a PORT. */
export async function startCodeServer(
  program: EditorProgram,
  profile: Profile,
  { PORT = '0', ...env }: NodeJS.ProcessEnv,
  more: string[] = [],
) {
  const command = [
    ...program.command,
    ...profileArguments(profile),
    `--config=${join(profile.userData, 'code-server.yaml')}`,
    `--auth=${env.PASSWORD ? 'password' : 'none'}`,
    `--bind-addr=127.0.0.1:${PORT}`,
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-getting-started-override',
    '--disable-proxy',
    ...more,
  ];
  const compiled = (compileCache ??= tempFolder());
  const server = startProcess(command, { EXTENSIONS_GALLERY: '{}', NODE_COMPILE_CACHE: compiled, ...env });
  const origin = await server.printed(/server listening on (http:\/\/127\.0\.0\.1:\d+)/);

  return {
    process: server,
    /** The address of a folder or workspace file. `payload` holds workbench options whose values are paths. */
    urlOf(workspace: string | undefined, payload: Record<string, string> = {}) {
      const url = new URL(origin);
      if (workspace) url.searchParams.set(workspace.endsWith('.code-workspace') ? 'workspace' : 'folder', workspace);
      const remote = Object.entries(payload).map(([key, path]) => [
        key,
        `vscode-remote://${url.host}${encodeURI(path)}`,
      ]);
      if (remote.length) url.searchParams.set('payload', JSON.stringify(remote));
      return url.href;
    },
  };
}
