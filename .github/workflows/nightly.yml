# Runs the corpus and a hunt on the newest release. It is red on a failure that no known issue covers.
name: Nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest-release:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        with:
          build: latest

  hunt:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/cache/restore@v5
        with:
          path: found/hunt.json
          key: hunt-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: hunt-
      - name: Hunt, with the date as the seed. What an earlier night found is not new
        run: |
          earlier=()
          if [ -f found/hunt.json ]; then earlier=(--earlier found); fi
          scripts/gate hunt --build latest --seconds 1800 --seed "$(date -u +%Y%m%d)" "${earlier[@]}" --out found
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: found/hunt.json
          key: hunt-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: found
          path: found
