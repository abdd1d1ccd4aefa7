import { matchAnywhere } from '../../base/globs';

/** Files that an editor, git, a package manager or CI runs without being asked. Edits to them always need review. */
export const runsCode = matchAnywhere([
  '{.vscode,.idea,.zed,.cursor,.claude,.devcontainer}/**',
  '{*.code-workspace,.devcontainer.json,.mcp.json,.nvim.lua,.exrc,.dir-locals.el}',
  '.github/{workflows,actions}/**',
  '{.circleci,.buildkite,.gitlab,.gitea,.forgejo,.woodpecker,.ci}/**',
  '{.gitlab-ci,.travis,.drone,azure-pipelines,bitbucket-pipelines,cloudbuild,appveyor}.{yml,yaml}',
  'Jenkinsfile',
  '{.husky,.githooks}/**',
  '{.pre-commit-config.yaml,lefthook.*,.lefthook.*,.lintstagedrc*,lint-staged.config.*,.gitconfig,.gitmodules}',
  '{package.json,.yarnrc,.yarnrc.yml,.pnpmfile.cjs,pnpm-workspace.yaml}',
  '{node_modules,.yarn,.venv,.cargo,.mvn}/**',
  // The editor's extensions load these as soon as they change.
  '{eslint,prettier,stylelint,tailwind,postcss,vite,vitest,jest,playwright}.config.*',
  '{.eslintrc*,.prettierrc*,build.rs,conftest.py,sitecustomize.py,*.pth,*.gradle,*.gradle.kts}',
  '{.bashrc,.bash_profile,.zshrc,.zprofile,.profile,mise.toml,.mise.toml}',
]);
