import * as vscode from 'vscode';
import { cleanKey, isWellFormedKey } from '../../base/connections/endpoint';
import { SERVICES, WORKSPACES_PAGE } from '../../base/connections/services';
import { describeFailure, Failure, type Service } from '../../base/failure';
import { plainText } from '../text';

const KEY_PREFIXES = { anthropic: 'sk-ant-', linear: 'lin_api_' };

type Wording = Pick<vscode.InputBox, 'title' | 'prompt' | 'placeholder' | 'password' | 'value'>;

/** Asks until `accept` takes the answer, or the user gives up. A native box keeps a key out of the webview. */
function askUntil<T>(wording: Partial<Wording>, accept: (typed: string) => Promise<T>): Promise<T | undefined> {
  const box = Object.assign(vscode.window.createInputBox(), wording, { ignoreFocusOut: true });
  return new Promise((resolve) => {
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    box.onDidAccept(async () => {
      if (box.busy) return;
      box.busy = true;
      try {
        resolve(await accept(box.value));
        box.hide();
      } catch (error) {
        box.validationMessage = plainText(describeFailure(error).message);
        box.busy = false;
      }
    });
    box.onDidHide(() => {
      resolve(undefined);
      box.dispose();
    });
    box.show();
  });
}

/** Asks until a key passes `test`, or lacks only a workspace id. */
export function promptForKey(
  service: Service,
  test: (key: string) => Promise<unknown>,
): Promise<{ key: string; needsWorkspace: boolean } | undefined> {
  const { name, keysPage } = SERVICES[service];
  const orToken = service === 'anthropic' ? ', or your gateway’s token' : '';
  const wording = {
    title: `Connect ${name}`,
    prompt: `Paste an API key from [your ${name} settings](${keysPage})${orToken}. It is kept in the editor’s secret storage.`,
    placeholder: `${KEY_PREFIXES[service]}…`,
    password: true,
  };
  return askUntil(wording, async (typed) => {
    const key = cleanKey(typed);
    checkShape(name, key);
    try {
      await test(key);
      return { key, needsWorkspace: false };
    } catch (error) {
      const { kind, fix } = describeFailure(error);
      if (fix === 'workspace') return { key, needsWorkspace: true };
      if (kind !== 'unauthorized' || fix) throw error;
      throw new Failure(kind, `${name} rejected this key. Check it, or paste another.`);
    }
  });
}

/** Asks until a token for this GitHub passes `test`. */
export function promptForToken(site: string, test: (token: string) => Promise<unknown>): Promise<string | undefined> {
  const page = `${site}/settings/tokens/new?scopes=repo,workflow&description=Throughline`;
  const wording = {
    title: `Connect GitHub at ${new URL(site).host}`,
    prompt: `Paste a token from [your GitHub settings](${page}). It is kept in the editor’s secret storage.`,
    placeholder: 'ghp_… or github_pat_…',
    password: true,
  };
  return askUntil(wording, async (typed) => {
    const token = cleanKey(typed);
    checkShape('GitHub', token);
    await test(token).catch((error: unknown) => {
      const { kind, code } = describeFailure(error);
      throw code === 'github_sign_in'
        ? new Failure(kind, 'GitHub rejected this token. Check it, or paste another.')
        : error;
    });
    return token;
  });
}

/** Asks until an id passes `test`. An empty one is for a key that belongs to one workspace. */
export function promptForWorkspace(value: string, test: (id: string) => Promise<unknown>): Promise<string | undefined> {
  const wording = {
    title: 'Anthropic workspace',
    prompt: `Paste the id of the workspace that this key should work in, from [your Anthropic settings](${WORKSPACES_PAGE}).`,
    placeholder: 'wrkspc_…',
    value,
  };
  return askUntil(wording, async (typed) => {
    const id = typed.trim();
    // It goes into the settings, where no key may.
    if (Object.values(KEY_PREFIXES).some((prefix) => id.startsWith(prefix))) {
      throw new Failure('refused', 'That is a key. A workspace id starts with wrkspc_.');
    }
    await test(id);
    return id;
  });
}

/** A key pasted into the wrong box must not be sent to another company. */
function checkShape(wanted: string, key: string): void {
  const service = (['anthropic', 'linear'] as const).find((it) => key.startsWith(KEY_PREFIXES[it]));
  const owner = service ? SERVICES[service].name : wanted;
  if (owner !== wanted) throw new Failure('refused', `That is your ${owner} key. Paste the ${wanted} one.`);
  if (!isWellFormedKey(key))
    throw new Failure('refused', 'A key is one word, with no spaces or accents. Copy it again.');
}
