name: epgate
description: Gate a build of ONNX Runtime, compare two builds, or merge the shards of a run.

inputs:
  build:
    description: The build to judge, such as a wheel, its folder, a release or a lane. Without `base`, one on each line.
  base:
    description: A build or a results file to compare `build` with. Without it, known issues are the baseline.
  merge:
    description: Results files or their folders, one on each line, to merge in place of a run.
  paths:
    description: Cases, one path or name on each line. The default is the corpus and the project's cases.
  shard:
    description: I/N, to run one part in N.
  picks:
    description: A file of cherry-picks to validate. It needs `base`.
  picks-from-description:
    description: Take the cherry-picks from the pull request's description. It needs `base`.
    default: "false"
  args:
    description: More options of the command, quoted as for a shell. Nothing in them is expanded.
  working-directory:
    description: The folder to run in.
    default: .
  artifact:
    description: The name under which the reports are uploaded, which no other job may use. Empty uploads nothing.
    default: epgate
  summary:
    description: Write the job summary.
    default: "true"
  cache:
    description: Keep installed releases and generated cases in GitHub's cache.
    default: "true"
  fail:
    description: Fail the step unless the exit code is 0.
    default: "true"

outputs:
  exit-code:
    description: 0 for green, 1 for a regression, 2 if it could not judge.
    value: ${{ steps.gate.outputs.exit-code }}
  reports:
    description: The folder with results.json, junit.xml, report.html and summary.md.
    value: ${{ steps.gate.outputs.reports }}

# Inputs reach a script through its environment alone. One that is written into `run` would be read as shell code.
runs:
  using: composite
  steps:
    - id: prepare
      name: Check the inputs
      shell: bash
      env:
        EPGATE_ACTION: ${{ github.action_path }}
        EPGATE_INPUTS: ${{ toJSON(inputs) }}
      run: python3 "$EPGATE_ACTION/scripts/action" prepare

    - id: restore
      name: Restore the builds and the generated cases
      if: steps.prepare.outputs.cache != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.cache }}
        key: ${{ steps.prepare.outputs.cache-prefix }}
        restore-keys: ${{ steps.prepare.outputs.cache-prefix }}

    - id: gate
      name: Run epgate
      shell: bash
      env:
        EPGATE_ACTION: ${{ github.action_path }}
        EPGATE_INPUTS: ${{ toJSON(inputs) }}
      run: exec python3 "$EPGATE_ACTION/scripts/action" gate

    - name: Save the builds and the generated cases
      if: steps.gate.outputs.cache-key != '' && steps.gate.outputs.cache-key != steps.restore.outputs.cache-matched-key
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.cache }}
        key: ${{ steps.gate.outputs.cache-key }}

    - name: Upload the reports
      if: inputs.artifact != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.reports }}
        overwrite: true

    - name: Give the verdict
      if: steps.prepare.outputs.fail != 'false'
      shell: bash
      env:
        EXIT_CODE: ${{ steps.gate.outputs.exit-code }}
      run: exit "${EXIT_CODE:-2}"
