import { COMMON_OPTIONS, type Options } from './arguments';
import { type CommandName, commands } from './commands';
import type { Paint } from './terminal/screen';

type Row = [term: string, meaning: string];

const VARIABLES: Row[] = [
  ['ANTHROPIC_API_KEY', 'For whatever asks the model'],
  ['ANTHROPIC_AUTH_TOKEN', 'In its place, for a gateway at ANTHROPIC_BASE_URL'],
  ['ANTHROPIC_CUSTOM_HEADERS', 'More headers, one "Name: Value" to a line'],
  ['ANTHROPIC_WORKSPACE_ID', 'For a key that spans workspaces'],
  ['LINEAR_API_KEY', 'For whatever reads or writes Linear'],
  ['LINEAR_TEAM_ID', 'The team, when --team is not given'],
  ['HTTPS_PROXY, NO_PROXY', 'Your proxy, and the hosts that skip it'],
  ['NODE_EXTRA_CA_CERTS', 'A file with your company’s certificate authority'],
];

const EXIT_CODES = 'Exits with 0 on success, 1 if the work failed or is unfinished, 2 on a wrong call.';

export function helpFor(name: CommandName | undefined, paint: Paint): string {
  const command = name && commands[name];
  const usage = command?.usage.map((form) => `${name ?? ''} ${form}`) ?? ['COMMAND [options]', 'COMMAND --help'];
  const tables: Record<string, Row[]> = command
    ? { Options: rowsOf(command.options), 'Common options': rowsOf(COMMON_OPTIONS) }
    : {
        Commands: Object.entries(commands).map(([each, { summary }]) => [each, summary]),
        Options: rowsOf(COMMON_OPTIONS),
        Environment: VARIABLES,
      };
  const width = Math.max(...Object.values(tables).flatMap((rows) => rows.map(([term]) => term.length)));
  const section = (title: string, lines: string[]): string => [paint('bold', title), ...lines].join('\n  ');

  return [
    command?.description ?? 'Throughline takes you from a Linear issue to a reviewed change.',
    section(
      'Usage',
      usage.map((form) => `throughline ${form}`),
    ),
    ...Object.entries(tables).map(([title, rows]) =>
      section(
        title,
        rows.map(([term, meaning]) => `${paint('cyan', term.padEnd(width))}  ${meaning}`),
      ),
    ),
    EXIT_CODES,
  ].join('\n\n');
}

function rowsOf(options: Options): Row[] {
  return Object.entries(options).map(([name, option]) => [
    `${option.short ? `-${option.short}, ` : ''}--${name}${option.type === 'flag' ? '' : ` ${option.placeholder}`}`,
    option.help,
  ]);
}
