name: Work the backlog

on:
  workflow_dispatch:

concurrency: backlog

permissions:
  contents: read

jobs:
  list:
    runs-on: ubuntu-latest
    outputs:
      issues: ${{ steps.list.outputs.issues }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: npm install --global "$SOURCE"
        env:
          SOURCE: ${{ vars.THROUGHLINE_SOURCE }}
      - id: list
        run: |
          throughline run --list --json --push --max-iterations 10 \
            ${TEAM:+--team "$TEAM"} ${PROJECT:+--project "$PROJECT"} ${LABEL:+--label "$LABEL"} \
            > "$RUNNER_TEMP/ready.json"
          echo "issues=$(jq -c 'map(.identifier)' "$RUNNER_TEMP/ready.json")" >> "$GITHUB_OUTPUT"
        env:
          # Which of your issues belong to this repository. A planned project needs none of them.
          TEAM: ${{ vars.LINEAR_TEAM }}
          PROJECT: ${{ vars.LINEAR_PROJECT }}
          LABEL: ${{ vars.LINEAR_LABEL }}
          LINEAR_API_KEY: ${{ secrets.LINEAR_API_KEY }}

  work:
    needs: list
    if: needs.list.outputs.issues != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      max-parallel: 4
      matrix:
        issue: ${{ fromJSON(needs.list.outputs.issues) }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Provide pnpm and Yarn
        run: corepack enable
      - name: Install the sandbox, and let it make user namespaces
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm install --global "$SOURCE"
        env:
          SOURCE: ${{ vars.THROUGHLINE_SOURCE }}
      - run: |
          gh auth setup-git
          throughline run --issue "$ISSUE" --push --pr --isolated
        env:
          # Not the job's own token, whose pushes and pull requests start no CI.
          GH_TOKEN: ${{ secrets.THROUGHLINE_GITHUB_TOKEN }}
          ISSUE: ${{ matrix.issue }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          LINEAR_API_KEY: ${{ secrets.LINEAR_API_KEY }}
