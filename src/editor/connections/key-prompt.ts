import * as vscode from 'vscode';
import { cleanKey, isWellFormedKey } from '../../core/endpoint';
import { describeFailure, Failure, type Service } from '../../core/failure';
import { SERVICES } from '../../core/services';
import { plainText } from '../text';

const KEY_PREFIXES = { anthropic: 'sk-ant-', linear: 'lin_api_' };

/** Asks until a key passes `test`, or the user gives up. A native box keeps the key out of the webview. */
export function promptForKey(service: Service, test: (key: string) => Promise<unknown>): Promise<string | undefined> {
  const { name, keysPage } = SERVICES[service];
  const box = vscode.window.createInputBox();
  box.title = `Connect ${name}`;
  box.prompt = `Paste an API key from [your ${name} settings](${keysPage}). It is kept in the editor’s secret storage.`;
  box.placeholder = `${KEY_PREFIXES[service]}…`;
  box.password = true;
  box.ignoreFocusOut = true;

  return new Promise((resolve) => {
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    box.onDidAccept(async () => {
      const key = cleanKey(box.value);
      if (box.busy) return;
      box.busy = true;
      try {
        checkShape(service, key);
        await test(key);
        resolve(key);
        box.hide();
      } catch (error) {
        const { kind, message } = describeFailure(error);
        box.validationMessage =
          kind === 'unauthorized' ? `${name} rejected this key. Check it, or paste another.` : plainText(message);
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

/** A key pasted into the wrong box must not be sent to the other company. */
function checkShape(service: Service, key: string): void {
  const other = service === 'anthropic' ? 'linear' : 'anthropic';
  if (key.startsWith(KEY_PREFIXES[other])) {
    throw new Failure('refused', `That is your ${SERVICES[other].name} key. Paste the ${SERVICES[service].name} one.`);
  }
  if (!isWellFormedKey(key))
    throw new Failure('refused', 'A key is one word, with no spaces or accents. Copy it again.');
}
