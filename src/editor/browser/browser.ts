import { browserParts } from '../../adapters/browser/parts';
import type { Toolbox } from '../../tools/toolbox';
import type { CheckSetup } from '../../workflows/checks/suite';
import { createBrowserToolbox } from '../../workflows/checks/toolbox';
import type { Feature } from '../commands';
import { setting } from '../settings';
import { createCheckRuns } from './check-runs';

export function startBrowser(
  needs: Pick<CheckSetup, 'runner' | 'workspace' | 'secrets'>,
): Feature<'browser'> & { toolbox: Toolbox } {
  const setup = { ...needs, ...browserParts(needs.workspace, () => setting('browser.path')) };
  const browsers = createBrowserToolbox(setup);
  const runs = createCheckRuns(setup);
  return {
    toolbox: browsers.toolbox,
    commands: { runBrowserChecks: () => runs.runAll() },
    dispose() {
      runs.dispose();
      void browsers.close();
    },
  };
}
