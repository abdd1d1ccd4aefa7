// Takes the pictures in docs/images from the demo, in a real editor.
import { join } from 'node:path';
import { demoSettings, startDemo } from '../test/demo';
import { launchEditor } from '../test/support/editor';
import { repositoryRoot } from '../test/support/paths';
import { fail, npmRun } from './common';

async function main(): Promise<void> {
  await npmRun('package');
  const demo = await startDemo();
  const settings = { ...demoSettings, 'editor.occurrencesHighlight': 'off', 'breadcrumbs.enabled': false };
  const editor = await launchEditor({ folder: demo.folder, env: demo.env, settings, scale: 2 });
  const { page, panel } = editor;
  const click = (name: string): Promise<void> => panel.getByRole('button', { name, exact: true }).click();

  async function capture(name: string, part = '.part.sidebar'): Promise<void> {
    await page.mouse.move(0, 0);
    await page.locator(part).screenshot({ path: join(repositoryRoot, 'docs', 'images', `${name}.png`) });
    console.log(`Wrote docs/images/${name}.png`);
  }

  await page.setViewportSize({ width: 1440, height: 1000 });
  await editor.setSidebarWidth(420);
  const issue = panel.getByRole('treeitem', { name: /ENG-42/ });
  await issue.waitFor();
  await capture('issues');

  await issue.click();
  await click('Find resources');
  await panel.getByRole('button', { name: 'Post to Linear' }).waitFor();
  await capture('resources');

  await click('Chat');
  await panel.getByRole('textbox', { name: 'Message' }).fill('Implement this');
  await page.keyboard.press('Enter');
  await panel.getByText('Scripted demo reply.').first().waitFor();
  await click('Prove');
  await panel
    .getByText(/^Proven/)
    .first()
    .waitFor({ timeout: 120_000 });
  await click('Review');
  await editor.lenses('Accept').nth(2).waitFor();
  await capture('review', '.monaco-workbench');

  await click('Accept all');
  await click('Open pull request');
  await panel.getByRole('button', { name: 'Commit, push and open', exact: true }).click({ trial: true });
  await capture('pull-request');

  await click('Back');
  await click('Undo changes');
  await panel.getByRole('tab', { name: 'Issues' }).click();
  await click('Hand to agent');
  await editor.page.getByRole('dialog').getByRole('button', { name: 'Start' }).click();
  await panel.getByRole('button', { name: /^ENG-42 .* Checked/ }).click({ timeout: 120_000 });
  await panel.getByText('Proof fails without the change').waitFor();
  await capture('runs');

  await editor.close();
  await demo.close();
  process.exit(0);
}

main().catch(fail);
