import { existsSync } from 'node:fs';
import type { App } from '../app/app';
import { startChatTools } from '../app/tools';
import { describeFailure, type FailureInfo } from '../base/failure';
import type { Language } from '../base/language';
import { SETTING_KEYS } from '../base/settings';
import { oneLine } from '../base/text';
import type { Vault } from '../mcp/memory';
import { type Check, failed, type Line, passed, runChecks } from './check';
import { ABSENT_USER, mcpChecks } from './mcp';
import { modelCheck } from './model';
import { certificatesCheck, proxyCheck } from './network';
import { browserCheck, commandsCheck, gitCheck } from './programs';
import { reportRedactor } from './redaction';
import { draftCheck, sandboxCheck } from './sandbox';
import { anthropicCheck, gitHubCheck, type KeyFacts, linearCheck } from './services';

export interface DoctorHost {
  keys: KeyFacts;
  /** What was wrong in the settings files, and has been passed over. */
  settingsFaults?: string[];
  /** Checks of credentials that only this host takes. */
  ownChecks?: Check[];
  language?: Language;
  vault?: Vault;
  /** Adds what to do about a failure in this host. */
  explain?: (failure: FailureInfo) => string;
  /** Gets every line at the start, and again with each finding. */
  onLines: (lines: Line[]) => void;
}

const settingsCheck = ({ setting }: App, inFiles: string[]): Check => ({
  id: 'settings',
  title: 'Settings',
  subject: 'settings',
  run() {
    const faults = inFiles.length > 0 ? [...inFiles, 'The other lines were tried without what is wrong.'] : [];
    for (const key of SETTING_KEYS) {
      try {
        setting(key);
      } catch (error) {
        faults.push(describeFailure(error).message);
      }
    }
    return faults.length > 0
      ? failed(faults.map((it) => it.replace(/(?<![.?])$/, '.')).join(' '))
      : passed('All are valid.');
  },
});

/** Tries all that the product depends on. It only reads from Linear and GitHub, and no line's text holds a secret. */
export async function checkSetup(app: App, host: DoctorHost, signal: AbortSignal): Promise<Line[]> {
  const { keys, language, vault, explain = ({ message }: FailureInfo) => message } = host;
  const folders = app.workspace.rootPaths().filter((path) => existsSync(path));
  const [folder] = folders;
  const redactor = reportRedactor(app);
  // Programs start without the certificates if those cannot be read, so that their own lines still tell something.
  const lenient = { ...app, credentials: { ...app.credentials, env: () => envOf(app) } };
  const mcp = { user: ABSENT_USER, vault, listingMs: 0 };
  const tools = startChatTools(lenient, { language, mcp, warn: () => undefined });
  try {
    const checks = [
      settingsCheck(app, host.settingsFaults ?? []),
      certificatesCheck(app),
      proxyCheck(app),
      anthropicCheck(app, keys),
      modelCheck(lenient, { tools: tools.toolbox, language }),
      linearCheck(app, keys),
      ...(host.ownChecks ?? []),
      gitHubCheck(app, folder),
      gitCheck(lenient, folder),
      sandboxCheck(lenient),
      draftCheck(lenient, folder),
      browserCheck(app, tools.launch),
      ...(await mcpChecks(tools.servers)),
      ...folders.map((it) => commandsCheck(lenient, it, folders.length > 1 ? app.workspace.nameOf(it) : undefined)),
    ];
    let lines = checks.map(({ id, title }): Line => ({ id, title: oneLine(title) }));
    host.onLines(lines);
    await runChecks(checks, signal, async (id, found) => {
      const redact = await redactor;
      const message = oneLine(redact(found.failure ? explain(found.failure) : found.message));
      lines = lines.map((line) => (line.id === id ? { ...line, finding: { ...found, message } } : line));
      host.onLines(lines);
    });
    return lines;
  } finally {
    await tools.stopAll();
  }
}

function envOf({ credentials }: App): NodeJS.ProcessEnv {
  try {
    return credentials.env();
  } catch {
    return process.env;
  }
}
