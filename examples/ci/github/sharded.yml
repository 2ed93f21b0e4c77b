# One wheel, three shards, and one verdict. Make `verdict` the required check.
name: Sharded

on: pull_request

permissions:
  contents: read

jobs:
  wheel:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Build the wheel into dist/
        run: ./make-wheel.sh
      - uses: actions/upload-artifact@v6
        with:
          name: wheel
          path: dist/
          if-no-files-found: error

  shard:
    needs: wheel
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: wheel
          path: dist/
      - uses: OWNER/epgate@main
        with:
          build: dist/
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          artifact: epgate-shard-${{ matrix.shard }}
          summary: false
          fail: false

  verdict:
    needs: shard
    # A required check that is skipped counts as passed, so this runs even when the jobs before it did not.
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: epgate-shard-*
          path: shards/
      - uses: OWNER/epgate@main
        with:
          merge: shards/
