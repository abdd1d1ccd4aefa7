import type { ApprovalField, ApprovalRequest, Consent } from '../../agent/approval';
import { Failure } from '../../base/failure';
import { countPlaceholders } from '../../base/redaction/redaction';
import { byteLength, shorten } from '../../base/text';
import type { CommandSpec, Shell, Target } from '../types';
import { changesGit } from './git-calls';
import { type Grants, openingsIn, type Permissions } from './permissions';
import { destroys, missingPrefixes, type Prefix, showPrefix } from './prefixes';

// Linux takes no longer argument than 128 KB.
const MAX_COMMAND_BYTES = 100_000;
const MAX_LABEL_BYTES = 80;

export interface CommandRequest {
  command: string;
  /** The folder's real path, and its name in the workspace. */
  folder: { file: string; name: string };
  background: boolean;
  /** What it needs beyond the draft. */
  access?: 'workspace' | 'env_files' | 'unsandboxed';
  /** A local port or a path that the sandbox should be opened to. */
  allow?: string;
}

export type Rights = Pick<CommandSpec, 'target' | 'openings' | 'changesGit'>;

/**
 * Which commands need a card. `real_files`: those that do not run on a draft. `all`: those too. `privileges`: only those
 * that ask for more than the sandbox, where the files are a checkout of the program's own.
 */
export type Asking = 'real_files' | 'all' | 'privileges';

interface Gate {
  /** Undefined when the command needs none, or the allow list covers it. */
  approval: ApprovalRequest | undefined;
  /** Remembers what the user chose to allow from now on. */
  pass(consent?: Consent): Promise<Rights>;
}

interface Card extends Omit<ApprovalRequest, 'kind' | 'fields'> {
  remember?: (grants: Grants, choice: string) => Partial<Grants>;
}

export async function targetOf(
  { access }: Pick<CommandRequest, 'access'>,
  shell: Shell,
  hasDraft: boolean,
): Promise<Target> {
  if (access === 'unsandboxed' || (await shell.sandboxProblem())) return 'unsandboxed';
  return hasDraft && access !== 'workspace' ? 'draft' : 'workspace';
}

interface Judging {
  shell: Shell;
  permissions: Permissions;
  asking: Asking;
  target: Target;
}

export async function judge(request: CommandRequest, { shell, permissions, asking, target }: Judging): Promise<Gate> {
  checkText(request.command, shell);
  const [problem, grants] = await Promise.all([shell.sandboxProblem(), permissions.read()]);
  const sandboxed = target !== 'unsandboxed';
  const isFree = asking === 'privileges' ? sandboxed : target === 'draft' && asking === 'real_files';
  const syntax = isFree || asking === 'privileges' ? undefined : await shell.parse(request.command);
  const likelyCalls = syntax?.likelyCalls ?? [];
  const loss =
    target !== 'draft' &&
    likelyCalls.some(destroys) &&
    'It can discard work that is in no commit, and Undo cannot bring that back.';

  function cardForRunning(): Card | undefined {
    const allowed = grants.prefixes.filter((it) => sandboxed || !it.sandboxed).map(({ words }) => words);
    const missing = syntax?.calls && missingPrefixes(syntax.calls, allowed);
    if (isFree || missing?.length === 0) return undefined;
    const where = target === 'workspace' ? ' on your files' : request.background ? ' in the background' : '';
    return {
      title: `${request.background ? 'Start' : 'Run'} this command${where}?`,
      choices: [{ id: sandboxed ? 'sandboxed' : 'unsandboxed', label: 'Run' }, ...alwaysChoice(missing)],
      caution: problem && `There is no sandbox, so it runs with all your rights. ${problem}`,
      remember: ({ prefixes }, choice) => {
        const added = choice === 'always' ? (missing ?? []) : [];
        const others = prefixes.filter(({ words }) => !added.some((it) => showPrefix(it) === showPrefix(words)));
        return { prefixes: [...others, ...added.map((words) => ({ words, sandboxed }))] };
      },
    };
  }

  const special = sandboxed ? cardForOpening(request, grants, shell) : problem ? undefined : OUTSIDE;
  const { remember, ...card }: Partial<Card> = special ?? cardForRunning() ?? {};
  const { title, choices } = card;
  const onFiles = special && target === 'workspace' && 'This command runs on your files.';
  const caution = [card.caution, onFiles, loss].filter(Boolean).join(' ') || undefined;
  const warning = { caution, ...(problem && { isSetupFault: true }) };
  return {
    approval: title && choices ? { kind: 'command', title, fields: fieldsOf(request), choices, ...warning } : undefined,
    async pass(consent) {
      if (title && !consent) throw new Failure('refused', 'This command needs approval.');
      if (consent && remember) await permissions.change((current) => remember(current, consent.choice));
      const openings = openingsIn(await permissions.read());
      return { target, openings, changesGit: target === 'workspace' && likelyCalls.some(changesGit) };
    },
  };
}

const OUTSIDE: Card = {
  title: 'Run this command outside the sandbox?',
  choices: [{ id: 'unsandboxed', label: 'Run once outside the sandbox' }],
  caution: 'It can read and change all your files, secrets included, and reach any host.',
};

/** For a command that asks to have the sandbox opened to something that it is not open to yet. */
function cardForOpening({ access, allow, folder }: CommandRequest, grants: Grants, shell: Shell): Card | undefined {
  const card = (id: string, what: string, caution: string, remember: Card['remember']): Card => ({
    title: `Let commands ${what}?`,
    choices: [{ id, label: 'Allow in this workspace and run' }],
    caution,
    remember,
  });
  if (access === 'env_files' && !grants.envFiles) {
    const caution = 'Every later command here can read them too, with secret values redacted in its output.';
    return card('env_files', 'read your .env files', caution, () => ({ envFiles: true }));
  }
  if (!allow?.trim()) return undefined;

  const port = Number(/^(?:(?:localhost|127\.0\.0\.1):)?(\d{1,5})$/.exec(allow.trim())?.[1]);
  if (port > 0 && port < 65_536) {
    if (grants.ports?.includes(port)) return undefined;
    const caution = 'Every later command here can use that server too, and change its data, without asking.';
    return card('port', `reach localhost:${port}`, caution, ({ ports = [] }) => ({ ports: [...ports, port] }));
  }
  const path = shell.grantable(allow.trim(), folder.file);
  if (grants.paths?.includes(path)) return undefined;
  const caution = 'Every later command here can read it too, without asking. None can change it.';
  return card('path', `read ${path}`, caution, ({ paths = [] }) => ({ paths: [...paths, path] }));
}

/** Offered only when the button can say all that it allows. */
function alwaysChoice(missing: Prefix[] | undefined): ApprovalRequest['choices'] {
  const shown = missing?.map((prefix) => `“${showPrefix(prefix)}”`).join(', ');
  return shown && shorten(shown, MAX_LABEL_BYTES) === shown ? [{ id: 'always', label: `Always allow ${shown}` }] : [];
}

function fieldsOf({ command, folder }: CommandRequest): ApprovalField[] {
  const fields: ApprovalField[] = [{ name: 'command', label: 'Command', value: command, control: 'code' }];
  return folder.name ? [...fields, { name: 'folder', label: 'Folder', value: folder.name, control: 'fixed' }] : fields;
}

function checkText(command: string, { language }: Shell): void {
  const refuse = (message: string): never => {
    throw new Failure('refused', message);
  };
  if (!command.trim()) refuse('The command is empty.');
  if (byteLength(command) > MAX_COMMAND_BYTES) refuse('The command is over 100 KB. Put it in a script, and run that.');
  // They would make the card show something other than what runs.
  if (/[^\P{Cc}\n\t]|\p{Bidi_Control}/u.test(command)) {
    refuse('The command holds an invisible control character. Leave it out, or write it as an escape.');
  }
  if (countPlaceholders(command) > 0) {
    refuse('The command holds a [redacted:…] placeholder, not the real value. Let the program read the value itself.');
  }
  if (language === 'cmd.exe' && command.trim().includes('\n')) refuse('cmd.exe runs one line. Join the lines with &&.');
}
