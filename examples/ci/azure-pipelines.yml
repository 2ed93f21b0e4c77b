# Compares each pull request's wheel with the newest release.
trigger: none
pr: [main]

pool:
  vmImage: ubuntu-latest

resources:
  repositories:
    - repository: epgate
      type: github
      name: OWNER/epgate
      endpoint: YOUR-GITHUB-CONNECTION

steps:
  - checkout: self
    path: s/project
  - checkout: epgate
    path: s/epgate

  - bash: ./make-wheel.sh
    displayName: Build the wheel into dist/
    workingDirectory: $(Pipeline.Workspace)/s/project

  - bash: |
      code=0
      ../epgate/scripts/gate compare latest dist/ --json "$REPORTS/results.json" --junit "$REPORTS/junit.xml" \
        --html "$REPORTS/report.html" --markdown "$REPORTS/summary.md" || code=$?
      if [ -f "$REPORTS/summary.md" ]; then echo "##vso[task.uploadsummary]$REPORTS/summary.md"; fi
      exit "$code"
    displayName: Run epgate
    workingDirectory: $(Pipeline.Workspace)/s/project
    env:
      REPORTS: $(Build.ArtifactStagingDirectory)
    target:
      settableVariables: none

  - task: PublishTestResults@2
    condition: succeededOrFailed()
    inputs:
      testResultsFormat: JUnit
      testResultsFiles: junit.xml
      searchFolder: $(Build.ArtifactStagingDirectory)

  - publish: $(Build.ArtifactStagingDirectory)
    artifact: epgate
    condition: succeededOrFailed()
