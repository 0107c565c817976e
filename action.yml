name: jostle
description: Find flaky tests, name their cause, and keep CI green until the fix is in
branding:
  icon: shuffle
  color: orange

inputs:
  run:
    description: Any of scan, gate and hunt, in order. With none, it only puts jostle on the PATH.
    default: scan gate
  command:
    description: The test command, as a shell line. By default it comes from jostle.json or is worked out.
    default: ""
  scan-args:
    description: More arguments for jostle scan
    default: ""
  gate-args:
    description: More flags for jostle gate
    default: ""
  hunt-args:
    description: More flags for jostle hunt
    default: ""
  working-directory:
    description: The project's folder
    default: .
  upload-sarif:
    description: Send the scan to code scanning. The job needs the permission to write security-events.
    default: "false"
  history-key:
    description: Names the history. By default each job, and each leg of a matrix, has its own.
    default: ""

outputs:
  reports:
    description: The folder with scan.sarif, junit.xml, hunt.json and hunt.html
    value: ${{ steps.plan.outputs.reports }}

runs:
  using: composite
  steps:
    - id: plan
      shell: bash
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_HISTORY_KEY: ${{ inputs.history-key || format('{0}-{1}', github.job, strategy.job-index) }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh" plan'

    - id: program
      if: steps.plan.outputs.program-key
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.plan.outputs.program }}
        key: ${{ steps.plan.outputs.program-key }}

    - name: Install jostle
      if: steps.plan.outputs.program-key
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh" install'

    - if: steps.plan.outputs.program-key && steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.plan.outputs.program }}
        key: ${{ steps.plan.outputs.program-key }}

    - id: history
      if: steps.plan.outputs.history-key
      uses: actions/cache/restore@v4
      with:
        path: |
          ${{ inputs.working-directory }}/.jostle/history.sqlite
          ${{ inputs.working-directory }}/.jostle/diagnoses.json
        key: ${{ steps.plan.outputs.history-key }}
        restore-keys: ${{ steps.plan.outputs.history-prefix }}

    - id: jostle
      name: Run jostle
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SCAN_ARGS: ${{ inputs.scan-args }}
        INPUT_GATE_ARGS: ${{ inputs.gate-args }}
        INPUT_HUNT_ARGS: ${{ inputs.hunt-args }}
        INPUT_REPORTS: ${{ steps.plan.outputs.reports }}
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh" run'

    # A failed run is the one that the history needs most.
    - if: always() && steps.history.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: |
          ${{ inputs.working-directory }}/.jostle/history.sqlite
          ${{ inputs.working-directory }}/.jostle/diagnoses.json
        key: ${{ steps.plan.outputs.history-key }}

    - if: always() && inputs.upload-sarif == 'true' && steps.jostle.outputs.sarif
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.jostle.outputs.sarif }}
        category: jostle:${{ inputs.working-directory }}
