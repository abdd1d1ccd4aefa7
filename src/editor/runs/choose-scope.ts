import { basename } from 'node:path';
import * as vscode from 'vscode';
import { plural } from '../../base/text';
import type { Issue } from '../../linear/issue';
import type { BacklogHost } from '../../runs/host';
import { countNames, isSameName, type Scope, SCOPE_KINDS, type ScopeKind } from '../../runs/scheduling/scope';
import { withoutIcons } from '../text';

const HEADINGS: Record<ScopeKind, string> = { team: 'Teams', project: 'Projects', label: 'Labels' };

type Item = vscode.QuickPickItem & { of?: ScopeKind; name?: string };

/** Asks which of the user's `issues` are the folder's own, and remembers it. False if they did not say. */
export async function chooseScope(host: BacklogHost, issues: Issue[]): Promise<boolean> {
  const current = await host.scope.read();
  const items = SCOPE_KINDS.flatMap((kind): Item[] => {
    const [counts, chosen] = [countNames(issues, kind), current?.[kind] ?? []];
    const idle = chosen.filter((it) => !counts.some(([name]) => isSameName(it, name))).map((it) => [it, 0] as const);
    const rows = [...counts, ...idle].map(([name, count]) => {
      const team = kind === 'team' ? issues.find((issue) => issue.team.key === name)?.team.name : undefined;
      const description = withoutIcons([team, plural(count, 'issue')].filter(Boolean).join(' · '));
      return {
        label: withoutIcons(name),
        description,
        picked: chosen.some((it) => isSameName(it, name)),
        of: kind,
        name,
      };
    });
    return [{ label: HEADINGS[kind], kind: vscode.QuickPickItemKind.Separator }, ...rows];
  });
  if (!items.some(({ name }) => name)) {
    void vscode.window.showInformationMessage('No open issue is assigned to you.');
    return false;
  }

  const picked = await vscode.window.showQuickPick(items, {
    title: `Which of your issues belong to ${withoutIcons(basename(host.path))}?`,
    placeHolder: 'An issue must match each kind that you tick',
    canPickMany: true,
    ignoreFocusOut: true,
  });
  if (!picked?.length) return false;
  const names = (kind: ScopeKind): Scope[ScopeKind] => picked.flatMap(({ of, name }) => (of === kind && name) || []);
  await host.scope.save({ team: names('team'), project: names('project'), label: names('label') });
  return true;
}
