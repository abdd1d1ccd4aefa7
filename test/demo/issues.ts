import type { Workspace } from '../stand-ins/linear/workspace';

const hardening = { project: 'Ready for the whole company', cycle: 12 };

export const demoIssues = [
  {
    number: 42,
    title: 'Add CSRF prevention',
    state: 'In Progress',
    priority: 2,
    labels: ['Security'],
    ...hardening,
    description: `Any site can make a visitor's browser post to \`/notes\`, and the note is pinned as if they had written it.

**Done when**

- The form carries a token tied to the visitor
- A post without it gets a 403
- A test posts a forged form`,
  },
  {
    number: 40,
    title: 'Rate-limit new notes',
    state: 'In Progress',
    priority: 3,
    labels: ['Security'],
    ...hardening,
    description: 'One script filled the board in a minute. Allow 10 notes a minute for each address, then answer 429.',
  },
  {
    number: 38,
    title: 'Finish open requests on shutdown',
    state: 'In Review',
    priority: 3,
    labels: ['Improvement'],
    ...hardening,
    description: 'A deploy cuts requests off. On `SIGTERM`, stop listening and let open ones finish for up to 10 s.',
  },
  {
    number: 43,
    title: 'Notes are lost on every restart',
    state: 'Todo',
    priority: 1,
    labels: ['Bug'],
    ...hardening,
    description: `Notes live in an array, so each deploy empties the board.

1. Pin a note
2. Restart the server
3. The board is empty

One SQLite file would do.`,
  },
  {
    number: 45,
    title: 'Send a Content Security Policy',
    state: 'Todo',
    priority: 2,
    labels: ['Security'],
    ...hardening,
    description: "The board loads nothing from elsewhere, so start from `default-src 'none'` and forbid framing.",
  },
  {
    number: 46,
    title: 'Show form errors beside the field',
    state: 'Todo',
    priority: 3,
    labels: ['Accessibility'],
    description: 'An empty note leads to a bare error page. Show the board again, and announce the error.',
  },
  {
    number: 47,
    title: 'Tests share one board',
    state: 'Todo',
    priority: 3,
    labels: ['Improvement'],
    description: 'Notes from one test are still there in the next, so order matters. Give each test its own server.',
  },
  {
    number: 44,
    title: 'Show times in the reader’s time zone',
    state: 'Todo',
    priority: 4,
    labels: ['Improvement'],
    description: 'A note says `2026-03-02T09:14:07.000Z`. It should say something like "2 Mar, 10:14".',
  },
  {
    number: 49,
    title: 'Split a long board into pages',
    state: 'Backlog',
    priority: 3,
    labels: ['Feature'],
    description: 'Show the newest 50 notes, with a link to older ones that stays right while new notes arrive.',
  },
  {
    number: 51,
    title: 'Export the board as CSV',
    state: 'Backlog',
    priority: 4,
    labels: ['Feature'],
    description: 'Support wants the notes in a spreadsheet: one row each, with its text and time.',
  },
  { number: 52, title: 'Follow the system’s dark mode', state: 'Backlog', priority: 0, labels: ['Feature'] },
  {
    number: 36,
    title: 'Escape markup in notes',
    state: 'Done',
    priority: 1,
    labels: ['Security', 'Bug'],
    description: 'A note with a `<script>` tag ran for everyone who opened the board.',
  },
];

export function seedDemoWorkspace(workspace: Workspace) {
  workspace.organization.name = 'Throughline demo (not real Linear)';
  const reviewer = workspace.addUser({ name: 'Security reviewer' });
  for (const fields of demoIssues) workspace.addIssue(fields);
  const issue = (number: number) => workspace.findIssue(`ENG-${number}`)!;

  workspace.addComment(issue(42), 'There is no session store, so a double-submit cookie is enough.', {
    user: reviewer,
  });
  workspace.addRelation(issue(43), 'blocks', issue(49));
  workspace.addDocument({
    title: 'Security checklist',
    content: 'Before a launch: forms carry a CSRF token, writes are rate-limited, and pages send a security policy.',
  });
}
