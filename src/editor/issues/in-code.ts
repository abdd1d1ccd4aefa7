import * as vscode from 'vscode';
import { unlessNotFound } from '../../base/failure';
import { oneLine } from '../../base/text';
import { type Issue, priorityName } from '../../linear/issue';
import { orCached } from '../../linear/issues/directory';
import { openingOf } from '../../linear/issues/markdown';
import { findMentions } from '../../linear/issues/mentions';
import { findTodo, type Seed, seedFrom } from '../../linear/issues/todo';
import type { Secrets } from '../../workspace/secrets/secrets';
import type { Linear } from './connection';
import { linesOf } from './todo-tagger';
import { stateIcon } from './views';

const DOCUMENTS = [{ scheme: 'file' }, { scheme: 'untitled' }, { scheme: 'vscode-scm' }];
const HOVER_FRESH_MS = 60_000;
const HOVER_BYTES = 400;
const CONTEXT_LINES = 5;

const commandLink = (command: string, argument: string): string =>
  `command:throughline.${command}?${encodeURIComponent(JSON.stringify([argument]))}`;

/** Hovers and links on identifiers, and the action that turns a TODO or a selection into an issue. */
export function provideInCode(linear: Linear): vscode.Disposable {
  const lookups = new Map<string, { issue: Promise<(Issue & { description?: string }) | undefined>; at: number }>();

  // With Linear out of reach and nothing cached, the editor just has no links.
  async function teamKeys(): Promise<string[]> {
    const teams = await linear.current?.directory.teams().catch(() => undefined);
    return teams?.map(({ key }) => key) ?? [];
  }

  async function mentionsIn(
    document: vscode.TextDocument,
    range?: vscode.Range,
  ): Promise<{ identifier: string; range: vscode.Range }[]> {
    const text = document.getText(range);
    if (!/[A-Z0-9]-\d/.test(text)) return [];
    const start = range ? document.offsetAt(range.start) : 0;
    return findMentions(text, await teamKeys()).map(({ identifier, offset }) => ({
      identifier,
      range: new vscode.Range(
        document.positionAt(start + offset),
        document.positionAt(start + offset + identifier.length),
      ),
    }));
  }

  async function provideHover(
    document: vscode.TextDocument,
    position: vscode.Position,
  ): Promise<vscode.Hover | undefined> {
    const mentions = await mentionsIn(document, document.lineAt(position).range);
    const mention = mentions.find(({ range }) => range.contains(position));
    const session = linear.current;
    if (!mention || !session) return undefined;
    const { identifier, range } = mention;
    if (Date.now() - (lookups.get(identifier)?.at ?? 0) > HOVER_FRESH_MS) {
      const listed = session.known(identifier);
      lookups.set(identifier, {
        issue: orCached(unlessNotFound(session.tracker.issue(identifier)), listed).catch(() => listed),
        at: Date.now(),
      });
    }
    const issue = await lookups.get(identifier)?.issue;
    return issue && new vscode.Hover(await hoverText(issue), range);
  }

  async function provideDocumentLinks(document: vscode.TextDocument): Promise<vscode.DocumentLink[]> {
    return (await mentionsIn(document)).map(({ identifier, range }) => {
      const link = new vscode.DocumentLink(range, vscode.Uri.parse(commandLink('openIssue', identifier)));
      link.tooltip = `Open ${identifier}`;
      return link;
    });
  }

  async function provideCodeActions(document: vscode.TextDocument, range: vscode.Range): Promise<vscode.CodeAction[]> {
    const line = document.lineAt(range.start);
    const isTodo = range.isSingleLine && findTodo(line.text) !== undefined;
    if (!linear.current || (isTodo ? (await mentionsIn(document, line.range)).length : range.isEmpty)) return [];
    const title = `Create Linear issue from ${isTodo ? 'this TODO' : 'the selection'}`;
    const kind = isTodo ? vscode.CodeActionKind.QuickFix : vscode.CodeActionKind.Refactor;
    const action = new vscode.CodeAction(title, kind);
    action.command = { title, command: 'throughline.createIssue', arguments: [document.uri, range] };
    return [action];
  }

  let providers: vscode.Disposable | undefined;
  // Registering afresh makes the editor ask again for the links of documents that are already open.
  function register(): void {
    providers?.dispose();
    providers = vscode.Disposable.from(
      vscode.languages.registerHoverProvider(DOCUMENTS, { provideHover }),
      vscode.languages.registerDocumentLinkProvider(DOCUMENTS, { provideDocumentLinks }),
      vscode.languages.registerCodeActionsProvider(DOCUMENTS, { provideCodeActions }),
    );
  }

  return vscode.Disposable.from(
    { dispose: () => void providers?.dispose() },
    linear.onEvent(({ type }) => {
      if (type === 'replaced' || type === 'sent') lookups.clear();
      if (type === 'replaced') register();
    }),
  );
}

/** The issue's own words are in a part that is not trusted, so that they can run no command. */
async function hoverText(issue: Issue & { description?: string }): Promise<vscode.MarkdownString[]> {
  const facts = [issue.state.name, priorityName(issue.priority), issue.assignee?.name ?? 'Unassigned'];
  const text = new vscode.MarkdownString('**', true)
    .appendText(oneLine(`${issue.identifier} ${issue.title}`))
    .appendMarkdown(`**\n\n$(${stateIcon(issue.state)}) `)
    .appendText(oneLine(facts.join(' · ')))
    .appendMarkdown('\n\n');
  const opening = await openingOf(issue.description ?? '', HOVER_BYTES);
  // appendText makes every space unbreakable, and a paragraph has to wrap.
  text.value = text.appendText(opening).value.replaceAll('&nbsp;', ' ');
  const actions = new vscode.MarkdownString(`[Start work](${commandLink('startWork', issue.id)})`);
  actions.isTrusted = { enabledCommands: ['throughline.startWork'] };
  return [text, actions];
}

/** A new issue's title and quoted code, and the TODO that it comes from. */
export async function seedFromCode(
  document: vscode.TextDocument,
  range: vscode.Range,
  secrets: Secrets,
): Promise<Seed & { todo?: { lines: string[]; line: number } }> {
  const line = document.lineAt(range.start);
  const lines = linesOf(document);
  const todo = findTodo(line.text);
  const around = document.validateRange(
    new vscode.Range(line.lineNumber, 0, line.lineNumber + CONTEXT_LINES, Infinity),
  );
  const excerpt = {
    file: document.uri.fsPath,
    name: vscode.workspace.asRelativePath(document.uri),
    language: document.languageId,
    line: line.text,
    lineNumber: line.lineNumber + 1,
    code: document.getText(todo && range.isSingleLine ? around : range),
  };
  return {
    ...(await seedFrom(excerpt, secrets)),
    todo: todo && { lines, line: line.lineNumber },
  };
}
