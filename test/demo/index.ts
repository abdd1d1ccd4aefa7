import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { type AnthropicOptions, startAnthropic } from '../stand-ins/anthropic';
import { startGitHub } from '../stand-ins/github';
import { startLinear } from '../stand-ins/linear';
import { repositoryRoot } from '../support/paths';
import { initRepository, tempFolder } from '../support/temp';
import { playCi } from './ci';
import { seedDemoWorkspace } from './issues';
import { demoModel } from './model';

export const demoSettings = { 'window.title': 'Throughline demo: scripted replies, sample data' };

/** A temporary copy of the sample app, as a git repository. */
export function copySampleApp() {
  const folder = join(tempFolder(), 'pinboard');
  cpSync(join(repositoryRoot, 'test', 'demo', 'sample'), folder, { recursive: true });
  return initRepository(folder);
}

/** The stand-ins, with the sample issues and the scripted model, and a copy of the sample app. */
export async function startDemo(options: AnthropicOptions = {}) {
  const [anthropic, linear, github] = await Promise.all([startAnthropic(options), startLinear(), startGitHub()]);
  anthropic.respondWith(demoModel);
  seedDemoWorkspace(linear.workspace);
  const folder = copySampleApp();
  const repository = github.addRepository({ name: 'acme/pinboard', from: folder });
  repository.addAsRemote(folder);
  playCi(github, repository);
  const addresses = {
    ANTHROPIC_BASE_URL: anthropic.url,
    LINEAR_API_URL: linear.url,
    GITHUB_API_URL: github.env.GITHUB_API_URL,
  };

  return {
    anthropic,
    linear,
    github,
    folder,
    /** The environment of an editor that still has to be given its keys. */
    addresses,
    /** The environment of a connected editor. */
    env: { ...addresses, ANTHROPIC_API_KEY: anthropic.apiKey, LINEAR_API_KEY: linear.apiKey, GH_TOKEN: github.token },
    close: () => Promise.all([anthropic.close(), linear.close(), github.close()]),
  };
}
