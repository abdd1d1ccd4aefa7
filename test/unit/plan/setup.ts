import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { plannerOf } from '../../../src/app/options';
import { createStore } from '../../../src/base/storage/store';
import { META_TITLE } from '../../../src/linear/project';
import { createPlan } from '../../../src/plan/create';
import { draftPlan } from '../../../src/plan/draft';
import { toIssues } from '../../../src/plan/feature';
import type { Planner, PlanProgress, PlanRequest } from '../../../src/plan/planner';
import { openProjectFolder, readSpec } from '../../../src/plan/project-folder';
import { parseSpec } from '../../../src/plan/spec/spec';
import { tickedIssues } from '../../../src/plan/ticks';
import { toolUse } from '../../stand-ins/anthropic';
import { testApp } from '../../support/app';
import { type Files, tempFolder } from '../../support/temp';
import { useStandIns } from '../stand-ins/setup';

export const never = new AbortController().signal;

export function feature(title: string, fields: Record<string, string | number> = {}) {
  const tags = Object.entries({ title, ...fields }).map(([name, value]) => `  <${name}>${value}</${name}>\n`);
  return `<feature>\n${tags.join('')}</feature>`;
}

export const spec = (...features: string[]) => `<project_specification>
<project_name>Shop</project_name>
<overview>Sells things.</overview>
<features>
${features.join('\n')}
</features>
</project_specification>`;

export function readFeatures(text: string) {
  const parsed = parseSpec({ name: 'spec.txt', text }, (it) => it);
  const { issues, unticked, remarks } = toIssues(parsed.features, []);
  const titles = issues.map(({ title }) => title);
  return { ...parsed, issues, unticked, titles, remarks: [...parsed.remarks, ...remarks] };
}

export const proposed = (title: string, fields = {}) => ({
  title,
  description: `Build ${title}.`,
  priority: 2,
  category: 'core',
  test_steps: [`Try ${title}`],
  ...fields,
});
export const submit = (issues: object[], more?: boolean) => toolUse('submit_plan', { issues, more });

/** Both stand-ins, with one team, for the enclosing suite. */
export function usePlanning() {
  const t = useStandIns();
  beforeEach(() => t.workspace.addTeam());

  /** A project's folder on one machine. Each call to `draft` or `plan` is a new process there. */
  function open(files: Files | string, overrides: Partial<Planner> = {}) {
    const path = tempFolder(typeof files === 'string' ? { 'spec.txt': files } : files);
    const store = createStore(tempFolder());
    const progress: PlanProgress[] = [];

    function planner(): Planner {
      // Looking for secret files starts git, which would take most of these tests' time.
      const roots = readdirSync(path).some((name) => name.startsWith('.env')) ? [path] : [];
      const settings = { model: 'claude-sonnet-5-6', 'limits.usd': 5, 'limits.tokens': 1e6 };
      const app = testApp(roots, { settings, store, anthropic: t.anthropic, tracker: async () => tracker });
      const tracker = t.connect({ redact: async (text) => app.secrets.redact(text) });
      return {
        ...plannerOf(app, openProjectFolder(path)),
        onProgress: (step) => progress.push(step),
        ...overrides,
      };
    }
    async function draft(request: Partial<PlanRequest> = {}, signal = never) {
      const source = request.spec ?? (await readSpec(join(path, 'spec.txt')));
      return draftPlan(
        planner(),
        { spec: source, pickTeam: () => assert.fail('Asked for a team'), ...request },
        signal,
      );
    }
    const create = (drafted, chosen = tickedIssues(drafted), signal = never) =>
      createPlan(planner(), drafted, chosen, signal);
    async function plan(request: Partial<PlanRequest> = {}) {
      const drafted = await draft(request);
      return drafted.isUpToDate ? undefined : create(drafted);
    }
    const read = (name: string) => readFileSync(join(path, name), 'utf8');
    return { path, progress, draft, create, plan, read, file: () => JSON.parse(read('.linear_project.json')) };
  }

  return Object.assign(t, {
    open,
    /** The titles in Linear, without the META issue's and deleted ones. */
    titles: () => t.workspace.issues.filter((it) => !it.trashed && it.title !== META_TITLE).map(({ title }) => title),
    issue: (title: string) => t.workspace.issues.findLast((issue) => issue.title === title)!,
    metas: () => t.workspace.issues.filter(({ title }) => title === META_TITLE),
    relations: () => t.workspace.relations.map((it) => `${it.issue.title} ${it.type} ${it.relatedIssue.title}`).sort(),
    mutations: () => t.linear.requests.filter(({ query }) => query.startsWith('mutation')),
  });
}
