import { delimiter, join } from 'node:path';
import { isWithin } from '../../base/paths';
import type { SecretValue } from '../../base/redaction/redaction';
import { statsOf } from '../../base/storage/signature';
import { isEnvFile } from '../../workspace/secrets/names';
import type { Env } from '../environment';
import type { Authority } from '../network/authority';
import type { Reach } from '../network/gateway';
import { PLACEHOLDER } from '../network/logins';
import { type Network, networkFor } from '../network/reach';
import { type Project, projectAt } from '../project';
import type { SessionFolder } from '../session/session-folder';
import type { Command, Rules, SessionSetup, Tell } from '../session/session-protocol';
import type { Started } from '../session/supervise';
import type { Denied, Exit, Openings } from '../types';
import { pathsNamedIn, readUserSettings } from '../user-settings';
import { watchForAutoRunFiles } from './auto-run-files';
import { type Confiner, readOnly, type View, writable } from './confiner';
import { credentialPaths } from './credentials';
import { gitEnv } from './git-env';
import { type HiddenFile, hiddenFilesOf, isMasked } from './hidden-files';
import { missedPaths } from './hints';
import { openHome } from './home';
import { existing, isInAny } from './paths';
import { type DraftsInUse, openProjectViews } from './project-view';
import { watchSteps } from './steps';

const KEPT_OUTPUT = 64_000;

interface Sandboxed extends Started {
  /** Keeps the end of the output, which `finish` searches for denials. Gives the text back unchanged. */
  observe(text: string): string;
  /** Says what was denied. Throws if the command never got to run. */
  finish(code: number): Promise<Exit>;
}

/** What a session's commands see and reach. */
export interface Sandbox extends Pick<Confiner, 'overlay' | 'close'> {
  hiddenFiles(rules: Rules, openings: Openings): HiddenFile[];
  /** On the drafts if they are given, and otherwise on the real files. */
  start(command: Command, rules: Rules, drafts: DraftsInUse | undefined, tell: Tell): Promise<Sandboxed>;
  /** The secret values in the outside folders that the user has let commands read. */
  secretValues(): SecretValue[];
}

export async function openSandbox(
  setup: SessionSetup,
  projects: Project[],
  session: SessionFolder,
  { env: firstEnv }: Rules,
): Promise<Sandbox> {
  const tops = projects.map(({ top }) => top);
  const places = setup.checkout ? [setup.checkout.standsFor, ...tops] : tops;
  // The commands share a network, so it cannot be told which of them was refused.
  const listeners = new Set<Tell>();
  const onDenied = (denied: Denied): void => listeners.forEach((tell) => tell({ type: 'denied', denied }));
  let reach: Reach;
  let authority: Authority | undefined;

  const confiner =
    process.platform === 'linux'
      ? await (await import('./linux')).openLinux(session, () => reach, onDenied)
      : await (await import('./macos')).openMacos(session, places, () => reach, onDenied);
  const [home, views] = await Promise.all([
    openHome(confiner, session, firstEnv, places),
    openProjectViews(setup, confiner, session, firstEnv),
  ]);
  const [shared, steps] = [session.make('shared'), session.make('steps')];
  const opened = new Map<string, Project>();

  const networkOf = (rules: Rules, openings: Openings): Network =>
    networkFor(rules, openings, readUserSettings(rules.env), [...new Set([...tops, ...setup.roots])]);

  function hiddenIn(list: Project[], rules: Rules, openings: Openings, { logins }: Network): HiddenFile[] {
    const isCheckout = setup.checkout !== undefined;
    return list.flatMap((it) =>
      hiddenFilesOf(it, { rules, openings, logins, isCheckout: isCheckout && projects.includes(it) }),
    );
  }

  async function trustFor({ logins, settings, env }: Network): Promise<Env> {
    if (!logins.origins().some((origin) => origin.startsWith('https:'))) return {};
    const certificates = existing(pathsNamedIn(settings, env.HOME ?? '').tools).filter((it) => statsOf(it)?.isFile());
    authority ??= await (await import('../network/authority')).createAuthority(shared, env, certificates);
    const hasJavaLogin = settings.some(
      ({ path, text }) => /settings\.xml$|gradle/.test(path) && text.includes(PLACEHOLDER),
    );
    return { ...authority.env, ...(hasJavaLogin && authority.javaEnv()) };
  }

  /** The paths outside the projects that the user has opened the sandbox to, an env file that is a link among them. */
  function openedPaths({ paths, envFiles }: Openings): { paths: string[]; folders: Project[] } {
    const linked = projects
      .flatMap(({ secrets }) => secrets.latest().files)
      .filter(({ name }) => envFiles && isEnvFile(name));
    const outside = existing([...paths, ...linked.map(({ file }) => file)]).filter((path) => !isInAny(places, path));
    const folders = outside.filter((path) => statsOf(path)?.isDirectory());
    for (const folder of folders) if (!opened.has(folder)) opened.set(folder, projectAt(folder));
    return { paths: outside, folders: folders.flatMap((folder) => opened.get(folder) ?? []) };
  }

  async function start(
    command: Command,
    rules: Rules,
    drafts: DraftsInUse | undefined,
    tell: Tell,
  ): Promise<Sandboxed> {
    const { openings, changesGit } = command;
    const network = networkOf(rules, openings);
    const hidden = drafts?.hidden() ?? hiddenIn(projects, rules, openings, network);
    const shown =
      drafts?.placements.map((it) => views.ofDraft(it)) ??
      projects.map((it) =>
        views.ofRealFiles(
          it,
          hidden.filter(({ project }) => project === it),
          changesGit,
        ),
      );
    const seen = (path: string): string => {
      const within = shown.find(({ project }) => isWithin(project.top, path));
      return within ? within.seenAt + path.slice(within.project.top.length) : path;
    };
    const outside = openedPaths(openings);
    const hiddenOutside = hiddenIn(outside.folders, rules, openings, network).map(({ file }) => file);
    const credentials = credentialPaths(rules.env);
    const settings = home.write(network.settings);
    const trust = await trustFor(network);
    reach = { ...network, authority };

    const watch = watchSteps(steps);
    const passed = Object.entries(home.envFor(network.env)).map(([name, value]): [string, string] => [
      name,
      value.split(delimiter).map(seen).join(delimiter),
    ]);
    const view: View = {
      mounts: [
        ...[...home.mounts, ...settings, readOnly(shared), writable(steps)],
        ...[...outside.paths.map((path) => readOnly(path)), ...shown.flatMap(({ mounts }) => mounts)],
      ],
      hidden: [
        ...credentials.filter(
          (path) => !settings.some(({ target }) => target === path) && !tops.some((top) => isWithin(path, top)),
        ),
        ...[
          ...home.hidden.filter((path) => !isInAny(outside.paths, path)),
          ...hiddenOutside,
          ...shown.flatMap((it) => it.hidden),
        ],
        ...outside.folders.map(({ top }) => join(top, '.git/config')),
      ],
      aliases: home.aliases,
      cwd: seen(command.folder),
      env: {
        // In a new home, npm would announce its latest version at the end of every chat's first output.
        npm_config_update_notifier: 'false',
        ...Object.fromEntries(passed),
        ...trust,
        ...gitEnv(session, shown, hidden, network, changesGit),
        ...command.env,
        BASH_ENV: watch.script,
      },
    };
    const variables = Object.keys(rules.env).filter((name) => !(name in network.env) && !/proxy/i.test(name));
    const files = [...hidden.map(({ file }) => file), ...hiddenOutside].filter((file) => !isMasked(file));
    tell({ type: 'hidden', files, variables });
    const repositories = projects.flatMap(({ repository }) => repository ?? []);
    const disableAutoRunFiles = drafts ? undefined : watchForAutoRunFiles(setup.roots, repositories);

    const confined = await confiner.launch(
      command.command,
      view,
      command.serves ? (ports) => tell({ type: 'ports', ports }) : undefined,
    );
    listeners.add(tell);
    const releaseDrafts = drafts?.use();
    let output = '';

    return {
      ...confined,
      observe(text) {
        output = (output + text).slice(-KEPT_OUTPUT);
        return text;
      },
      async finish(code) {
        listeners.delete(tell);
        releaseDrafts?.();
        await confined.release();
        const { hasStarted, hadFailure } = watch.finish();
        const disabled = disableAutoRunFiles?.();
        if (disabled) tell({ type: 'output', text: disabled });
        if (!hasStarted && code < 128) throw new Error('The sandbox did not start.');

        const hasFailed = code !== 0 || hadFailure;
        const denied: Denied[] = [
          ...shown.filter(({ git }) => git?.changedCopy()).map((): Denied => ({ kind: 'git', name: '' })),
          ...(hasFailed ? (drafts?.readStandIns() ?? []) : []).map((name): Denied => ({ kind: 'secret_file', name })),
          ...(hasFailed ? (confined.closedPorts ?? []) : [])
            .filter((port) => new RegExp(`\\b${port}\\b`).test(command.command + output))
            .map((port): Denied => ({ kind: 'port', name: String(port) })),
          ...missedPaths(command.command, output, {
            folder: command.folder,
            projects: places,
            distant: drafts ? shown.flatMap(({ project, seenAt }) => (seenAt === project.top ? [] : project.top)) : [],
            links: projects.flatMap(({ secrets }) => secrets.latest().links),
            credentials,
            shows: (path) => confiner.shows(view, path),
          }),
        ];
        for (const it of denied) tell({ type: 'denied', denied: it });
        return { code, hadFailure };
      },
    };
  }

  return {
    start,
    overlay: (lower) => confiner.overlay(lower),
    hiddenFiles: (rules, openings) => hiddenIn(projects, rules, openings, networkOf(rules, openings)),
    secretValues: () => [...opened.values()].flatMap(({ secrets }) => secrets.latest().values),
    async close() {
      await confiner.close();
      await home.close();
    },
  };
}
