import type { CheckSetup } from '../../browser/checks/suite';
import { createBrowserToolbox } from '../../browser/checks/toolbox';
import { createBrowserServices } from '../../browser/create-browser';
import type { Toolbox } from '../../workspace/tools/toolbox';
import type { Feature } from '../commands';
import { setting } from '../settings';
import { createCheckRuns } from './check-runs';

export function startBrowser(
  needs: Pick<CheckSetup, 'runner' | 'workspace' | 'secrets'>,
): Feature<'browser'> & { toolbox: Toolbox } {
  const setup = { ...needs, ...createBrowserServices(needs.workspace, () => setting('browser.path')) };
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
