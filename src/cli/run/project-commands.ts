import type { ProofHost } from '../../proof/checker';
import { allowPorts } from '../../shell/commands/permissions';
import type { RunArgs } from '../commands';

const AS_FOUND = 'auto';

/** Keeps what the flags say of the folder's commands, for this run and later ones. */
export async function rememberCommands(args: RunArgs, { commands, permissions }: ProofHost): Promise<void> {
  const { check, setup, 'allow-port': port } = args;
  if (check) await commands.change({ checks: check === AS_FOUND ? undefined : [check] });
  if (setup) await commands.change({ setUp: setup === AS_FOUND ? undefined : setup });
  if (port) await allowPorts(permissions, [port]);
}

/** Runs that start together may each have been given other commands, so each keeps its own too. */
export const givenCommand = (flag: string | undefined): string | undefined => (flag === AS_FOUND ? undefined : flag);
