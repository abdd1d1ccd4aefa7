import type { PreparedCall } from '../../agent/tool';
import { Failure } from '../../base/failure';
import { clipToBytes } from '../../base/text';
import type { Files } from '../../workspace/tools/files';
import { proposeText, resolveEditable } from '../../workspace/tools/propose';
import { isLocal } from '../addresses';
import { type Check, CHECKS_FOLDER, type Step } from '../checks/check';
import type { BrowserSession } from './session';

interface Saving {
  name: string;
  serve: string;
  port?: number;
}

/** The app was on some port while the agent worked. A replay gets another, so the check leaves that one out. */
function toCheck(session: BrowserSession, { serve, port }: Saving): Check {
  const opened = session.steps().flatMap((step) => ('open' in step ? new URL(step.open) : []));
  const appPort = port === undefined ? opened.find(isLocal)?.port : String(port);
  if (!appPort) throw new Failure('refused', 'Open the app on localhost and expect something of it, then save.');

  const steps = session.steps().map((step): Step => {
    const url = 'open' in step ? new URL(step.open) : undefined;
    const isApp = url && isLocal(url) && url.port === appPort && !url.hostname.endsWith('.localhost');
    return isApp ? { open: url.pathname + url.search + url.hash } : step;
  });
  const anyPort = serve.replace(new RegExp(`(?<=^|[\\s=:])${appPort}(?=\\s|$)`, 'g'), () => '$PORT');
  return { serve: port === undefined ? anyPort : serve, port, origins: [...session.origins], steps };
}

/** A check's name as its file has it, from its title or its path. */
export function slugOf(name: string): string {
  const words =
    name
      .replace(/^.*\/|\.ya?ml$/gi, '')
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return clipToBytes(words.join('-'), 120);
}

/** With several roots the name starts with one of theirs, as every path does. */
function pathOf(name: string, roots: string[]): string {
  if (!slugOf(name)) throw new Failure('refused', 'Give the check a name in words, such as add-task.');
  const file = `${CHECKS_FOLDER}/${slugOf(name)}.yaml`;
  if (roots.length <= 1) return file;
  if (name.includes('/')) return name.slice(0, name.indexOf('/') + 1) + file;
  throw new Failure('refused', `Start the name with its project’s root, as in ${String(roots[0])}/${name}.`);
}

export async function prepareSave(files: Files, session: BrowserSession, saving: Saving): Promise<PreparedCall> {
  const place = await resolveEditable(files, pathOf(saving.name, files.area.workspace.rootNames()));
  const { formatCheck } = await import('../checks/check-format');
  const text = formatCheck(toCheck(session, saving));
  return {
    line: { verb: 'Save check', subject: place.name },
    async run() {
      const { content, line } = await proposeText(files, place, () => text);
      const advice = 'Edit out any needless steps, then replay it. Open with fresh before you record another.';
      return { content: `${content as string}\n\n${text}\n${advice}`, line };
    },
  };
}
