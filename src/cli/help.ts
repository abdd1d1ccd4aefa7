import { parserFor } from './arguments';
import { type CommandName, commands } from './commands';
import type { Paint } from './terminal/screen';

const VARIABLES = {
  ANTHROPIC_API_KEY: 'For whatever asks the model',
  ANTHROPIC_AUTH_TOKEN: 'In its place, for a gateway at ANTHROPIC_BASE_URL',
  ANTHROPIC_CUSTOM_HEADERS: 'More headers, one "Name: Value" to a line',
  ANTHROPIC_WORKSPACE_ID: 'For a key that spans workspaces',
  LINEAR_API_KEY: 'For whatever reads or writes Linear',
  LINEAR_TEAM_ID: 'The team, when --team is not given',
  'HTTPS_PROXY, NO_PROXY': 'Your proxy, and the hosts that skip it',
  NODE_EXTRA_CA_CERTS: 'A file with your company’s certificate authority',
};

const EXIT_CODES = 'Exits with 0 on success, 1 if the work failed or is unfinished, 2 on a wrong call.';

export function helpFor(name: CommandName | undefined, paint: Paint): string {
  const command = name && commands[name];
  const forms = command?.usage.map((form) => `${name ?? ''} ${form}`) ?? ['COMMAND [options]', 'COMMAND --help'];
  const term = (text: string): string => paint('cyan', text);
  const parser = parserFor(command)
    .usage(forms.join('\n       throughline '))
    .description(command?.description ?? 'Throughline takes you from a Linear issue to a reviewed change.')
    // `paint` knows whether colour is wanted.
    .configureOutput({ getOutHasColors: () => true, getOutHelpWidth: () => Infinity })
    .configureHelp({
      optionTerm: ({ flags }) => term(flags.replace(/[[\]]/g, '')),
      subcommandTerm: (each) => term(each.name()),
      styleTitle: (title) => paint('bold', title),
    });
  if (command) return `${parser.helpInformation()}\n${EXIT_CODES}`;

  for (const [each, { summary }] of Object.entries(commands)) parser.command(each).summary(summary);
  const variables = Object.entries(VARIABLES).map(([each, meaning]) => `  ${term(each.padEnd(24))}  ${meaning}`);
  return [parser.helpInformation(), paint('bold', 'Environment:'), ...variables, '', EXIT_CODES].join('\n');
}
