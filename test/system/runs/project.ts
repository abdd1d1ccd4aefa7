import { readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { META_TITLE } from '../../../src/linear/project';
import type { Issue, IssueFields, Workspace } from '../../stand-ins/linear/workspace';
import { git, tempFolder } from '../../support/temp';

export const INTEGRATION = 'throughline/integration/sample';

/** A project in Linear whose issues are ENG-1, ENG-2… and the file that ties a folder to it. */
export function planned(workspace: Workspace, features: IssueFields[], fileFields = {}) {
  const team = workspace.teams[0] ?? workspace.addTeam();
  const project = workspace.addProject({ name: 'Sample' });
  const issues = features.map((fields) => workspace.addIssue({ project, assignee: null, ...fields }));
  const meta = workspace.addIssue({ project, assignee: null, title: META_TITLE, priority: 1 });
  const file = {
    team_id: team.id,
    project_id: project.id,
    project_name: 'Sample',
    meta_issue_id: meta.id,
    ...fileFields,
  };
  return { issues, meta, files: { '.linear_project.json': JSON.stringify(file) } };
}

export const claimsOf = (issue: Issue) => issue.comments.filter(({ body }) => body.includes('`claim v1'));

/** The text of every comment but the claims. */
export const reportsOf = (issue: Issue) =>
  issue.comments.filter((it) => !claimsOf(issue).includes(it)).map(({ body }) => body);

export const filesOn = (folder: string, branch: string) =>
  git(folder, 'ls-tree', '-r', '--name-only', branch).split('\n');

/** All that a run must leave as it was. */
export const checkoutOf = (folder: string) => ({
  head: git(folder, 'rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'),
  index: git(folder, 'ls-files', '--stage'),
  changes: git(folder, 'status', '--porcelain', '--ignored') + git(folder, 'diff'),
});

let path: string | undefined;

/** A PATH with no bubblewrap. A command then starts several times faster, so tests that are not about it go without. */
export function withoutSandbox() {
  if (path) return { PATH: path };
  path = tempFolder();
  for (const name of ['git', 'bash', 'sh', 'grep', 'sed', 'rm', 'touch', 'mkfifo', 'ps', 'cp', 'mkdir', 'cat', 'node'])
    symlinkSync(which.sync(name), join(path, name));
  return { PATH: path };
}

/** Saves the two seconds for which a dead process's lock is still trusted. */
export function ageLocks(home: string) {
  const paths = readdirSync(home, { recursive: true, encoding: 'utf8' });
  for (const path of paths.filter((it) => it.endsWith('.lock'))) utimesSync(join(home, path), 1, 1);
}
