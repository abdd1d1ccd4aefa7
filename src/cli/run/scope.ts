import { type Issue, teamCalled } from '../../linear/issue';
import type { BacklogHost } from '../../runs/host';
import {
  countNames,
  isSameName,
  type Scope,
  SCOPE_KINDS,
  type ScopeKind,
  scopeText,
} from '../../runs/scheduling/scope';
import { UsageError } from '../arguments';
import type { RunArgs } from '../commands';
import type { Host } from '../host';
import { plainLine } from '../terminal/text';

const MAX_NAMED = 10;

function namesAmong(issues: Issue[], kind: ScopeKind): string {
  const names = countNames(issues, kind).map(([name, count]) => `${plainLine(name)} (${count})`);
  return [...names.slice(0, MAX_NAMED), ...(names.length > MAX_NAMED ? ['…'] : [])].join(', ') || 'none';
}

/** The scope that the flags give, or else the folder's. A planned project and a single issue need none. */
export async function scopeFor(args: RunArgs, host: Host, backlog: BacklogHost): Promise<Scope | undefined> {
  const { team = [], project = [], label = [] } = args;
  const isPlanned = (await backlog.folder.read()) !== undefined;
  const isGiven = team.length + project.length + label.length > 0;
  if (!isGiven && (isPlanned || args.issue)) return undefined;
  const scope = isGiven ? { team: await keysOf(team, host, backlog), project, label } : await backlog.scope.read();
  if (!scope) throw await noScope(host, backlog);
  if (!args.issue) host.screen.note(plainLine(`Taking only issues with ${scopeText(scope)}.`));
  if (isGiven && !isPlanned && (await isKnown(scope, host, backlog)) && !args.list) await backlog.scope.save(scope);
  return scope;
}

async function noScope({ signal }: Host, backlog: BacklogHost): Promise<UsageError> {
  const issues = await (await backlog.tracker()).assignedIssues(signal);
  const lines = SCOPE_KINDS.map((kind) => `  --${kind.padEnd(7)}  ${namesAmong(issues, kind)}`);
  const ask = 'Say which of your issues belong to this folder, with --team, --project or --label. Yours have:';
  return new UsageError([ask, ...lines].join('\n'));
}

async function keysOf(wanted: string[], { signal }: Host, backlog: BacklogHost): Promise<string[]> {
  const teams = wanted.length > 0 ? await (await backlog.tracker()).teams(signal) : [];
  return wanted.map((name) => {
    const team = teamCalled(teams, name);
    if (team) return team.key;
    throw new UsageError(`There is no team “${name}”. Use one of: ${teams.map(({ key }) => key).join(', ')}.`);
  });
}

/** A name that no issue has may be mistyped, or its issues may all be done. So it is a warning, and is not remembered. */
async function isKnown(scope: Scope, { screen, signal }: Host, backlog: BacklogHost): Promise<boolean> {
  if (scope.project.length + scope.label.length === 0) return true;
  const issues = await (await backlog.tracker()).assignedIssues(signal);
  const warnings = (['project', 'label'] as const).flatMap((kind) =>
    scope[kind]
      .filter((wanted) => !countNames(issues, kind).some(([name]) => isSameName(name, wanted)))
      .map((name) => `None of your open issues has the ${kind} “${name}”. They have: ${namesAmong(issues, kind)}.`),
  );
  for (const warning of warnings) screen.warn(warning);
  return warnings.length === 0;
}
