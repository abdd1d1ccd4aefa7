name: Find resources for new issues

on:
  schedule:
    - cron: '17 * * * *'
  workflow_dispatch:

concurrency: resources

permissions:
  contents: read

jobs:
  resources:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: npm install --global "$SOURCE"
        env:
          SOURCE: ${{ vars.THROUGHLINE_SOURCE }}
      - run: throughline resources --new --team "$TEAM" --post --days 1 --budget 0.25
        env:
          TEAM: ${{ vars.LINEAR_TEAM }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          LINEAR_API_KEY: ${{ secrets.LINEAR_API_KEY }}
