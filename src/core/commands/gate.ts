import type { ApprovalField, ApprovalRequest, Consent } from '../approval';
import { Failure } from '../failure';
import { countPlaceholders } from '../secrets/redaction';
import type { Shell } from '../shell';
import { byteLength, shorten } from '../text';
import type { Permissions } from './permissions';
import { missingPrefixes, type Prefix, showPrefix } from './prefixes';

// Linux takes no longer argument than 128 KB.
const MAX_COMMAND_BYTES = 100_000;
const MAX_LABEL_BYTES = 80;

export interface CommandRequest {
  command: string;
  /** The folder's real path, and its name in the workspace. */
  folder: { file: string; name: string };
  background: boolean;
  /** What it needs beyond the plain sandbox. */
  access?: 'env_files' | 'unsandboxed';
}

export interface Rights {
  sandboxed: boolean;
  envFiles: boolean;
}

export interface Gate {
  /**
   * Undefined when the allow list covers the command. The first choice has the id `sandboxed` only if the command
   * stays in the sandbox and gains nothing, which is all that an unattended approver may grant.
   */
  approval: ApprovalRequest | undefined;
  /** Remembers what the user chose to allow from now on. */
  pass(consent?: Consent): Promise<Rights>;
}

export async function judge(request: CommandRequest, shell: Shell, permissions: Permissions): Promise<Gate> {
  checkText(request.command, shell);
  const [problem, grants] = await Promise.all([shell.sandboxProblem(), permissions.read()]);
  const sandboxed = !problem && request.access !== 'unsandboxed';

  const gate = (
    card: Omit<ApprovalRequest, 'kind' | 'fields'> | undefined,
    remember?: (choice: string) => Promise<void>,
  ): Gate => ({
    approval: card && { kind: 'command', fields: fieldsOf(request), ...card },
    async pass(consent) {
      if (card && !consent) throw new Failure('refused', 'This command needs approval.');
      if (consent) await remember?.(consent.choice);
      return { sandboxed, envFiles: (await permissions.read()).envFiles };
    },
  });

  if (!problem && !sandboxed) {
    return gate({
      title: 'Run this command outside the sandbox?',
      choices: [{ id: 'unsandboxed', label: 'Run once outside the sandbox' }],
      caution: 'It can read and change all your files, secrets included, and reach any host.',
    });
  }

  if (sandboxed && request.access === 'env_files' && !grants.envFiles) {
    const card = {
      title: 'Let commands read your .env files?',
      choices: [{ id: 'env_files', label: 'Allow in this workspace and run' }],
      caution: 'Every later command here can read them too, with secret values redacted in its output.',
    };
    return gate(card, () => permissions.change(() => ({ envFiles: true })));
  }

  const calls = await shell.parse(request.command);
  const allowed = grants.prefixes.filter((it) => sandboxed || !it.sandboxed).map(({ words }) => words);
  const missing = calls && missingPrefixes(calls, allowed);
  if (missing?.length === 0) return gate(undefined);

  const card = {
    title: request.background ? 'Start this command in the background?' : 'Run this command?',
    choices: [{ id: sandboxed ? 'sandboxed' : 'unsandboxed', label: 'Run' }, ...alwaysChoice(missing)],
    caution: problem && `There is no sandbox, so it runs with all your rights. ${problem}`,
  };
  return gate(card, async (choice) => {
    if (choice !== 'always' || !missing) return;
    await permissions.change(({ prefixes }) => ({
      prefixes: [
        ...prefixes.filter(({ words }) => !missing.some((added) => showPrefix(added) === showPrefix(words))),
        ...missing.map((words) => ({ words, sandboxed })),
      ],
    }));
  });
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
