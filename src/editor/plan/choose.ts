import { posix } from 'node:path';
import * as vscode from 'vscode';
import { Failure } from '../../base/failure';
import type { Team } from '../../linear/issue';
import type { SpecSource } from '../../plan/project-file';
import { readSpec } from '../../plan/project-folder';
import { withoutIcons } from '../text';
import { diskFolders } from '../workspace';

const TITLE = 'Plan Project from Spec';
const MAX_CANDIDATES = 200;

/** Ends the flow, quietly, when a question is dismissed. */
function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

export function checkFolders(): void {
  if (diskFolders().length === 0)
    throw new Failure('refused', 'Open the project’s folder first. The plan is recorded there.');
  if (!vscode.workspace.isTrusted) throw new Failure('refused', 'Trust this workspace to plan a project in it.');
}

export async function chooseSpec(): Promise<vscode.Uri> {
  const active = vscode.window.activeTextEditor?.document;
  const isProse = active && (active.isUntitled || ['markdown', 'plaintext', 'xml'].includes(active.languageId));
  const current = isProse && ['file', 'untitled'].includes(active.uri.scheme) ? active.uri : undefined;
  const choices = findCandidates().then((found) => [
    ...(current ? [choiceFor(current, 'open')] : []),
    ...found.filter((uri) => uri.toString() !== current?.toString()).map((uri) => choiceFor(uri)),
    { label: '$(folder-opened) Browse…', alwaysShow: true, uri: undefined },
  ]);
  const options = { title: TITLE, placeHolder: 'Which file holds the spec?', matchOnDescription: true };
  const { uri } = answered(await vscode.window.showQuickPick(choices, options));
  return uri ?? answered((await vscode.window.showOpenDialog({ title: 'Choose a spec', openLabel: 'Plan' }))?.[0]);
}

/** Likely names first, then those nearest the root. */
async function findCandidates(): Promise<vscode.Uri[]> {
  const globs = ['**/*{spec,Spec,SPEC}*.{txt,md,markdown,xml}', '**/*.{txt,md,markdown,spec}'];
  const lists = await Promise.all(
    globs.map((glob) =>
      Promise.resolve(vscode.workspace.findFiles(glob, '**/{node_modules,.git,.venv,vendor}/**', MAX_CANDIDATES)),
    ),
  );
  const depth = ({ path }: vscode.Uri): number => path.split('/').length;
  const sorted = lists.flatMap((list) => list.sort((a, b) => depth(a) - depth(b) || a.path.localeCompare(b.path)));
  return [...new Map(sorted.map((uri) => [uri.toString(), uri])).values()];
}

function choiceFor(uri: vscode.Uri, note?: string): vscode.QuickPickItem & { uri: vscode.Uri } {
  const folder = posix.dirname(vscode.workspace.asRelativePath(uri));
  const description = [folder !== '.' && withoutIcons(folder), note].filter(Boolean).join(' · ');
  return { label: withoutIcons(posix.basename(uri.path)), description, uri };
}

/** What the user sees counts: an open document may be unsaved, or be in an encoding that they chose. */
export async function loadSpec(uri: vscode.Uri): Promise<SpecSource> {
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
  if (!open && uri.scheme === 'file') return readSpec(uri.fsPath);
  const document = open ?? (await vscode.workspace.openTextDocument(uri));
  const name = document.isUntitled ? 'app_spec.txt' : posix.basename(uri.path);
  return { name, text: document.getText(), file: uri.scheme === 'file' ? uri.fsPath : undefined };
}

export async function chooseFolder(spec: vscode.Uri): Promise<string> {
  const folders = diskFolders();
  const obvious = folders.length === 1 ? folders[0] : vscode.workspace.getWorkspaceFolder(spec);
  if (obvious?.uri.scheme === 'file') return obvious.uri.fsPath;
  const choices = folders.map(({ name, uri }) => ({ label: withoutIcons(name), path: uri.fsPath }));
  return answered(
    await vscode.window.showQuickPick(choices, { title: TITLE, placeHolder: 'Which folder is the project?' }),
  ).path;
}

export async function chooseTeam(teams: Team[]): Promise<Team> {
  const choices = teams.map((team) => ({ label: withoutIcons(team.name), description: team.key, team }));
  const options = {
    title: TITLE,
    placeHolder: 'Which team is the project for?',
    matchOnDescription: true,
    ignoreFocusOut: true,
  };
  return answered(await vscode.window.showQuickPick(choices, options)).team;
}
