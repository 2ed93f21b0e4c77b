# Each push to main stores its results, and each pull request's wheel is compared with those of its base commit.
name: Pre-merge

on:
  push:
    branches: [main]
  pull_request:
    branches: [main]

permissions:
  contents: read

jobs:
  store:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Build the wheel into dist/
        run: ./make-wheel.sh
      - id: gate
        uses: OWNER/epgate@main
        with:
          build: dist/
          fail: false
      # Results with failures in them are a baseline too. Those of a run that could not judge are not.
      - name: Take the results
        env:
          EXIT_CODE: ${{ steps.gate.outputs.exit-code }}
          REPORTS: ${{ steps.gate.outputs.reports }}
        run: |
          test "$EXIT_CODE" -lt 2
          cp "$REPORTS/results.json" main.json
      - uses: actions/cache/save@v5
        with:
          path: main.json
          key: epgate-main-${{ github.sha }}

  compare:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Build the wheel into dist/
        run: ./make-wheel.sh
      - id: main
        uses: actions/cache/restore@v5
        with:
          path: main.json
          key: epgate-main-${{ github.event.pull_request.base.sha }}
          restore-keys: epgate-main-
      # Until main has stored results, the base is the newest release.
      - uses: OWNER/epgate@main
        with:
          base: ${{ steps.main.outputs.cache-matched-key && 'main.json' || 'latest' }}
          build: dist/
