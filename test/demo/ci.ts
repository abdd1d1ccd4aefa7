import type { GitHubStandIn } from '../stand-ins/github';
import type { Repository } from '../stand-ins/github/repository';

/** Plays the repository's CI, which runs nothing: a new commit's check is running at one look, and has passed by the next. */
export function playCi(github: GitHubStandIn, repository: Repository) {
  github.onRequest(({ name }, moment) => {
    if (name !== 'checks/list-for-ref' || moment !== 'before') return;
    for (const { commit } of repository.pulls) {
      const run = repository.checkRuns.find((it) => it.commit === commit);
      if (!run) repository.startCheck(commit, 'test (scripted)');
      else run.conclusion = 'success';
    }
  });
}
