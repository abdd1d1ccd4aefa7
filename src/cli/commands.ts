import { MAX_PARALLEL } from '../base/limits';
import type { Args, Command, Options } from './arguments';

// What each command takes and says of itself. This file loads on every call, so it imports no command's code.

const json = { type: 'flag', help: 'Print one JSON value' } as const;
const model = { type: 'text', placeholder: 'ID', help: 'Use this model' } as const;
const effort = {
  type: 'effort',
  placeholder: 'LEVEL',
  help: 'How hard it thinks: low, medium, high, xhigh or max',
} as const;

const issuesOptions = { json } satisfies Options;
export type IssuesArgs = Args<typeof issuesOptions>;

const resourcesOptions = {
  post: { type: 'flag', help: 'Post the links as the issue’s one resources comment' },
  refresh: { type: 'flag', help: 'Search again, even if earlier results still fit the issue' },
  new: { type: 'flag', help: 'Cover recent issues that have no resources comment yet' },
  team: { type: 'text', placeholder: 'KEY', help: 'With --new: the team (default: LINEAR_TEAM_ID)' },
  days: { type: 'count', placeholder: 'N', help: 'With --new: how far back to look (default: 7)' },
  budget: { type: 'usd', placeholder: 'USD', help: 'The most to spend; with --new, in a day' },
  model,
  json,
} satisfies Options;
export type ResourcesArgs = Args<typeof resourcesOptions>;

const chatOptions = {
  issue: { type: 'text', placeholder: 'ISSUE', help: 'Open with this issue and its resources' },
  continue: { type: 'flag', short: 'c', help: 'Go on with the latest chat in this folder' },
  'accept-edits': { type: 'flag', help: 'Write edits without review, except to files that run code' },
  'plan-first': { type: 'flag', help: 'Change nothing until you have approved a plan' },
  'approve-plan': { type: 'flag', help: 'With --continue: approve the plan that is waiting' },
  'max-steps': { type: 'count', placeholder: 'N', help: 'Pause a turn after N requests to the model' },
  budget: { type: 'usd', placeholder: 'USD', help: 'Pause a turn once it has cost this much' },
  model,
  effort,
} satisfies Options;
export type ChatArgs = Args<typeof chatOptions>;

const planOptions = {
  team: { type: 'text', placeholder: 'KEY', help: 'The team for a new project (default: LINEAR_TEAM_ID)' },
  'dry-run': { type: 'flag', help: 'Show the list, and write nothing' },
  yes: { type: 'flag', short: 'y', help: 'Create the issues without asking' },
  issues: { type: 'count', placeholder: 'N', help: 'Ask the model for about N issues' },
  again: { type: 'flag', help: 'Ask the model anew, even if it has seen this spec' },
  budget: { type: 'usd', placeholder: 'USD', help: 'The most to spend' },
  model,
  json,
} satisfies Options;
export type PlanArgs = Args<typeof planOptions>;

const runOptions = {
  issue: { type: 'text', placeholder: 'ISSUE', help: 'Work on this issue only' },
  note: { type: 'text', placeholder: 'TEXT', help: 'With --issue: a note for the agent' },
  team: { type: 'texts', placeholder: 'KEY', help: 'This folder’s issues are yours in this team' },
  project: { type: 'texts', placeholder: 'NAME', help: 'This folder’s issues are yours in this project' },
  label: { type: 'texts', placeholder: 'NAME', help: 'This folder’s issues are yours with this label' },
  base: { type: 'text', placeholder: 'REF', help: 'Start from REF, not from the default branch' },
  check: { type: 'text', placeholder: 'CMD', help: 'This folder’s check command (auto: as found)' },
  setup: { type: 'text', placeholder: 'CMD', help: 'This folder’s set-up command (auto: as found)' },
  'allow-port': {
    type: 'count',
    max: 65_535,
    placeholder: 'N',
    help: 'Let this folder’s commands reach a local server',
  },
  'max-iterations': { type: 'count', placeholder: 'N', help: 'Stop after N issues' },
  budget: { type: 'usd', placeholder: 'USD', help: 'The most to spend on the run' },
  'issue-budget': { type: 'usd', placeholder: 'USD', help: 'The most to spend on one issue' },
  parallel: { type: 'count', max: MAX_PARALLEL, placeholder: 'N', help: 'Work on N issues side by side' },
  model,
  effort,
  list: { type: 'flag', help: 'List the issues that are ready, and change nothing' },
  push: { type: 'flag', help: 'Fetch and push the run’s branches' },
  pr: { type: 'flag', help: 'Push finished work, and open its pull request' },
  isolated: { type: 'flag', help: 'This machine is disposable: run without a sandbox' },
  json,
} satisfies Options;
export type RunArgs = Args<typeof runOptions>;

const prOptions = { draft: { type: 'flag', help: 'Make it a draft' } } satisfies Options;
export type PrArgs = Args<typeof prOptions>;

const followOptions = { once: { type: 'flag', help: 'Make one pass, and exit' } } satisfies Options;
export type FollowArgs = Args<typeof followOptions>;

const mcpOptions = {
  forget: { type: 'text', placeholder: 'NAME', help: 'Drop a server’s approval, inputs and sign-in' },
} satisfies Options;
export type McpArgs = Args<typeof mcpOptions>;

const serveOptions = {
  port: { type: 'count', max: 65_535, placeholder: 'N', help: 'Listen on this port (default: 3030)' },
  host: { type: 'text', placeholder: 'ADDRESS', help: 'Listen on this address (default: 127.0.0.1)' },
  team: { type: 'text', placeholder: 'KEYS', help: 'Serve only these teams, as ENG,OPS (default: LINEAR_TEAM_ID)' },
  budget: { type: 'usd', placeholder: 'USD', help: 'The most to spend on resources in a day' },
  model: { ...model, help: 'The model that finds resources' },
  'work-budget': { type: 'usd', placeholder: 'USD', help: 'The most to spend on delegations and mentions in a day' },
  parallel: runOptions.parallel,
  base: runOptions.base,
  isolated: runOptions.isolated,
} satisfies Options;
export type ServeArgs = Args<typeof serveOptions>;

const doctorOptions = { json } satisfies Options;
export type DoctorArgs = Args<typeof doctorOptions>;

export const commands = {
  issues: {
    summary: 'List my open issues',
    usage: ['[--json]'],
    description: 'Lists the open issues that are assigned to you, by state and then by priority.',
    maxOperands: 0,
    options: issuesOptions,
  },
  resources: {
    summary: 'Find documentation for an issue',
    usage: ['ISSUE [--post] [--json]', '--new --team KEY [--post] [--json]'],
    description:
      'Searches the web for pages that help with an issue, aimed at the versions that\n' +
      'this folder uses. ISSUE is an identifier, such as ENG-42, or a Linear URL.',
    maxOperands: 1,
    options: resourcesOptions,
  },
  chat: {
    summary: 'Give the agent a task, or talk with it',
    usage: ['[PROMPT] [options]'],
    description:
      'With PROMPT, or with text on standard input, does that one task. With neither,\n' +
      'opens a conversation. On a terminal you accept or reject each edit and command.\n' +
      'Without one, nothing is asked, and what needs approval is refused.',
    maxOperands: Infinity,
    options: chatOptions,
  },
  plan: {
    summary: 'Turn a spec into a Linear project',
    usage: ['SPEC [--team KEY] [--dry-run] [--yes] [--json]'],
    description:
      'Lists the issues that the file SPEC calls for, and creates them once you confirm.\n' +
      'In a folder that has a project, it adds only what is new. If it is cut short,\n' +
      'run it again: nothing is created twice.',
    maxOperands: 1,
    options: planOptions,
  },
  run: {
    summary: 'Work the backlog, unattended',
    usage: ['[--team KEY] [--project NAME] [--label NAME] [options]', '--issue ISSUE [options]', '--list [--json]'],
    description:
      'Works on the issues of this folder’s planned project, or else on those of yours\n' +
      'that --team, --project and --label name. These can be repeated, and the folder\n' +
      'remembers them. An issue is Done only once its test has been seen to fail without\n' +
      'the change and to pass with it. Your checkout is never touched.',
    maxOperands: 0,
    options: runOptions,
  },
  pr: {
    summary: 'Open or update this branch’s pull request',
    usage: ['[--draft]'],
    description:
      'Pushes the current branch, opens its pull request or updates the open one, and\n' +
      'links it on the issue that the branch names. It signs in with GH_TOKEN,\n' +
      'GITHUB_TOKEN or the login of gh. If it is cut short, run it again.',
    maxOperands: 0,
    options: prOptions,
  },
  follow: {
    summary: 'Look after the pull requests that runs opened',
    usage: ['[--once]'],
    description:
      'Has the agent answer failed checks, maintainers’ reviews and conflicts, in the\n' +
      'conversation that did the work. It proves the work again, pushes it and replies.\n' +
      'It tells Linear of merged and closed pull requests, and never merges one itself.',
    maxOperands: 0,
    options: followOptions,
  },
  mcp: {
    summary: 'List the MCP servers, and set them up',
    usage: ['[--forget NAME]'],
    description:
      'Starts each MCP server in your settings and in this repository, and counts its\n' +
      'tools. On a terminal it asks for the approval, input or sign-in that one needs.',
    maxOperands: 0,
    options: mcpOptions,
  },
  serve: {
    summary: 'Work delegated issues and cover new ones, by webhook',
    usage: ['[options]'],
    description:
      'Receives Linear’s webhooks, and posts resources on each issue that is created.\n' +
      'With LINEAR_CLIENT_ID and LINEAR_CLIENT_SECRET it also works the issues that are delegated to that app.\n' +
      'It needs the webhook’s signing secret in LINEAR_WEBHOOK_SECRET.',
    maxOperands: 0,
    options: serveOptions,
  },
  doctor: {
    summary: 'Check that everything is set up',
    usage: ['[--json]'],
    description:
      'Tries your keys, the proxy, the model, the sandbox, git, the browser, MCP servers\n' +
      'and GitHub, for under a cent, and exits with 1 if something needs mending. What it\n' +
      'prints holds no secrets, so you can paste it into a bug report.',
    maxOperands: 0,
    options: doctorOptions,
  },
} satisfies Record<string, Command>;
export type CommandName = keyof typeof commands;
