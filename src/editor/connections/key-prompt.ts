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
    checkShape(service, key);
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

/** A key pasted into the wrong box must not be sent to the other company. */
function checkShape(service: Service, key: string): void {
  const other = service === 'anthropic' ? 'linear' : 'anthropic';
  if (key.startsWith(KEY_PREFIXES[other])) {
    throw new Failure('refused', `That is your ${SERVICES[other].name} key. Paste the ${SERVICES[service].name} one.`);
  }
  if (!isWellFormedKey(key))
    throw new Failure('refused', 'A key is one word, with no spaces or accents. Copy it again.');
}
