import type { Position, Problem } from '../../base/language';
import { shorten } from '../../base/text';
import type { Place } from '../workspace';
import type { ToolScope } from './toolbox';

type Scope = Pick<ToolScope, 'area' | 'secrets'>;

const MAX_PROBLEMS = 50;

/** Language servers also know files outside the workspace and secret ones. This keeps the others. */
export async function visibleTo<P extends Position>({ area, secrets }: Scope, positions: P[]): Promise<(P & Place)[]> {
  const places = new Map<string, Place | undefined>();
  for (const { path } of positions) {
    if (!places.has(path)) places.set(path, await area.workspace.resolve(path).catch(() => undefined));
  }
  return positions.flatMap((position) => {
    const place = places.get(position.path);
    return place && !secrets.withholds(place) ? [{ ...position, ...place }] : [];
  });
}

export function listProblems({ secrets }: Scope, problems: (Problem & Place)[]): string {
  const errorsFirst = problems.toSorted((a, b) => a.severity.localeCompare(b.severity)).slice(0, MAX_PROBLEMS);
  const rows = errorsFirst.map(
    ({ name, line, severity, message }) => `${name}:${line}: ${severity}: ${shorten(secrets.redact(message), 400)}`,
  );
  const rest = problems.length - rows.length;
  return [...rows, ...(rest > 0 ? [`[${rest} more. Call get_diagnostics with a file_path to see them.]`] : [])].join(
    '\n',
  );
}

export async function stagedCaveat({ area }: Scope): Promise<string> {
  const names = (await area.reviews()).map(({ name }) => name);
  return names.length > 0 ? `\nThis does not cover your staged changes to ${names.join(', ')}.` : '';
}
