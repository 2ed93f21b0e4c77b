# Validates a pull request of cherry-picks: it must break nothing, and each pick that has cases must fix them.
name: Release branch

on:
  pull_request:
    branches: ["rel-*"]
    types: [opened, edited, reopened, synchronize]

permissions:
  contents: read

jobs:
  picks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Build the wheel into dist/
        run: ./make-wheel.sh
      # For the branch rel-1.20.1, the base is the newest release before 1.20.1.
      - id: base
        name: Name the release before this one
        run: |
          [[ "$GITHUB_BASE_REF" =~ ^rel-([0-9]+\.[0-9]+\.[0-9]+)$ ]]
          echo "spec=onnxruntime<${BASH_REMATCH[1]}" >> "$GITHUB_OUTPUT"
      - uses: OWNER/epgate@main
        with:
          base: ${{ steps.base.outputs.spec }}
          build: dist/
          picks-from-description: true
