# Copy this to .github/workflows/, and set the action's repository, your spec and your key.
name: Harness check

on:
  pull_request:
  # A pull request can read the cache of main, but not that of another pull request.
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@v5
        with:
          node-version: 22

      # A stored cache cannot be changed, so each run saves its own and starts from the newest.
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: runs
          key: harnessbench-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: harnessbench-

      - uses: OWNER/harnessbench@main
        with:
          spec: configs/spec.yaml
          args: --budget 5
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

      # The calls of a failed check are paid for too.
      - if: always() && hashFiles('runs/harnessbench.db') != ''
        uses: actions/cache/save@v4
        with:
          path: runs
          key: ${{ steps.cache.outputs.cache-primary-key }}
