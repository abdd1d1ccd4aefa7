import * as vscode from 'vscode';
import type * as z from 'zod';
import { describeFailure, Failure, type FailureInfo } from '../../base/failure';
import { createQueue } from '../../base/waiting';
import { descriptionIn, whyUnproven } from '../../github/opening/body';
import type { Proposal } from '../../github/opening/open';
import type { Opened } from '../../github/pull-requests';
import type { openingChoicesSchema, OpeningView, Problem, Remedy, Typed } from '../../protocol/github';
import type { Log } from '../log';
import { mend, problemOf } from './problems';
import type { Loaded, Source } from './sources';

export type Choices = z.infer<typeof openingChoicesSchema>;

const LISTED_BASES = 200;

interface Needs {
  log: Log;
  onChange: () => void;
  onSent: (opened: Opened) => Promise<void>;
}

/** The page on which the user sees and edits what will be committed, pushed and opened. Its steps run in turn. */
export class OpeningPage {
  view: OpeningView;
  private loaded: Loaded | undefined;
  private readonly inTurn = createQueue();
  private waitingLoads = 0;
  private lastTyped: Typed | undefined;

  constructor(
    readonly source: Source,
    tab: OpeningView['tab'],
    public choices: Choices,
    private readonly needs: Needs,
  ) {
    this.view = { key: source.key, tab, isLoading: true };
  }

  /** Reads the work again. What went wrong in sending it stays on the page. */
  reload(): Promise<void> {
    if (this.view.busy ?? this.view.pushed) return Promise.resolve();
    this.waitingLoads++;
    return this.inTurn(async () => {
      // When several loads are queued, only the last one runs.
      if (--this.waitingLoads > 0) return;
      const problem = await this.load().then(
        () => (this.lastTyped ? this.view.problem : this.unsavedProblem()),
        (error: unknown) => this.problemFor(error, 'retry'),
      );
      this.show({ problem, isLoading: this.waitingLoads > 0 });
    });
  }

  choose({ takes, ...others }: Choices): Promise<void> {
    if (this.view.busy) return Promise.resolve();
    this.choices = { ...this.choices, ...others, takes: { ...this.choices.takes, ...takes } };
    this.lastTyped = undefined;
    this.show({ isLoading: true, work: this.withChoices(this.view.work) });
    return this.reload();
  }

  submit(typed: Typed): Promise<void> {
    const { work, request, pushed } = this.view;
    if (!work || !request || pushed) return Promise.resolve();
    // A file that has changed since the page was drawn does not go in unseen.
    const seen = Object.fromEntries(work.files.map(({ path, take }) => [path, take]));
    return this.step('Checking', async () => {
      this.lastTyped = typed;
      const { title, description } = typed;
      if (title?.trim() === '') throw new Failure('refused', 'The pull request needs a title.');
      await this.load();
      if (this.unsavedProblem()) {
        this.show({ problem: this.unsavedProblem() });
        return;
      }
      const files = this.view.work?.files ?? [];
      if (files.some(({ path, take }) => take !== 'none' && seen[path] !== take)) {
        throw new Failure('conflict', 'More files have changed since you looked. Check the list, then try again.');
      }
      // Until it is sent, the branch that was shown is the one, whichever the checkout moves to.
      this.choices = { ...this.choices, branch: this.view.work?.branch };
      this.show({ busy: 'Committing' });
      await this.source.commit?.(this.choices, typed.message ?? work.message);
      // A hook may have changed the files, and the report must be true of the commit.
      const loaded = await this.loadWork();
      this.show({ busy: 'Pushing' });
      const proposal = this.proposalOf(loaded, { title, description });
      const opened = await (this.source.open ? this.source.open(proposal) : loaded.pulls.open(proposal));
      if (opened.outcome === 'pushed') this.show({ pushed: { url: opened.url } });
      await this.needs.onSent(opened);
    });
  }

  async mend(remedy: Remedy): Promise<void> {
    const { problem, work } = this.view;
    if (problem?.remedy !== remedy) return;
    if (remedy === 'retry' && this.lastTyped) return this.submit(this.lastTyped);
    if (remedy === 'other_branch' && work) return this.choose({ branch: `${work.branch}-2` });
    await this.step('Working', async () => {
      await mend(remedy, problem);
      await this.source.remedies?.()[remedy]?.();
      if (remedy === 'save') for (const document of this.loaded?.unsaved ?? []) await document.save();
      this.lastTyped = undefined;
      await this.load();
      this.show({ problem: this.unsavedProblem() });
    });
  }

  private async step(busy: string, task: () => Promise<void>): Promise<void> {
    if (this.view.busy) return;
    this.show({ busy, problem: undefined });
    await this.inTurn(task).catch((error: unknown) => this.show({ problem: this.problemFor(error) }));
    this.show({ busy: undefined });
  }

  private show(changed: Partial<OpeningView>): void {
    this.view = { ...this.view, ...changed };
    this.needs.onChange();
  }

  private withChoices(work: OpeningView['work']): OpeningView['work'] {
    return (
      work && { ...work, files: work.files.map((it) => ({ ...it, take: this.choices.takes?.[it.path] ?? it.take })) }
    );
  }

  private proposalOf({ proposal }: Loaded, typed: Typed = {}): Proposal {
    const { base, draft = proposal.draft } = this.choices;
    return { ...proposal, draft, edited: { ...proposal.edited, ...typed, base } };
  }

  private async loadWork(): Promise<Loaded> {
    const loaded = (this.loaded = await this.source.load(this.choices));
    const forge = await loaded.pulls.forge();
    const { name: remote } = forge.kind === 'github' ? forge.head.remote : forge.remote;
    const work = { ...loaded.work, remote, report: loaded.proposal.report };
    this.show({ work: this.waitingLoads > 0 ? this.withChoices(work) : work });
    return loaded;
  }

  private async load(): Promise<void> {
    const loaded = await this.loadWork();
    const { pulls, git, proposal } = loaded;
    const [forge, preview] = await Promise.all([pulls.forge(), pulls.preview(this.proposalOf(loaded))]);
    if (!preview || forge.kind !== 'github') {
      this.show({ request: 'elsewhere' });
      return;
    }
    const { repository, existing, title, body, base, isDraft } = preview;
    const options = ['--sort=-committerdate', `--count=${LISTED_BASES}`, '--format=%(refname:lstrip=3)'];
    const branches = (await git(['for-each-ref', ...options, `refs/remotes/${forge.base.remote.name}`])).split('\n');
    const bases = [...new Set([base, ...branches.filter((it) => !['', 'HEAD', proposal.branch].includes(it))])];
    const closes = proposal.issues.map(({ identifier }) => identifier);
    const unproven = whyUnproven(proposal.report);
    const description = descriptionIn(body);
    this.show({
      request: { repository, existing: existing?.number, title, description, base, bases, isDraft, unproven, closes },
    });
  }

  private unsavedProblem(): Problem | undefined {
    const names = this.loaded?.unsaved.map(({ uri }) => vscode.workspace.asRelativePath(uri)) ?? [];
    const failure: FailureInfo = {
      kind: 'refused',
      message: `Save ${names.join(', ')} first, since only what is saved can be committed.`,
    };
    return names.length > 0 ? { failure, remedy: 'save' } : undefined;
  }

  private problemFor(error: unknown, otherwise?: Remedy): Problem {
    this.needs.log.error(error);
    const can = this.source.remedies?.() ?? {};
    const { failure, remedy = otherwise } = problemOf(describeFailure(error), {
      protected_branch: this.view.work?.branchKind && 'other_branch',
      branch_behind: can.merge_in && 'merge_in',
      push_rejected: can.uncommit ? 'uncommit' : 'retry',
    });
    return { failure, remedy };
  }
}
