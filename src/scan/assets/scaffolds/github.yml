# Runs the tests so that only quarantined ones cannot fail the build, then looks for smells.
# Started by hand, it also hunts for flaky tests.
# jostle is one file. Put your copy where this job can download it, and set the repository
# variable JOSTLE_URL to its address. A runner that has jostle on its PATH needs neither.
name: jostle

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  jostle:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Get jostle
        env:
          JOSTLE_URL: ${{ vars.JOSTLE_URL }}
        run: |
          command -v jostle && exit
          curl -fsSL --create-dirs -o "$RUNNER_TEMP/bin/jostle" "${JOSTLE_URL:?set this variable to the address of your copy of jostle}"
          chmod +x "$RUNNER_TEMP/bin/jostle"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - name: Install what the tests need
        run: @INSTALL@
      - name: Restore the history
        id: history
        uses: actions/cache/restore@v4
        with:
          path: |
            .jostle/history.sqlite
            .jostle/diagnoses.json
          key: jostle-runs-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: jostle-runs-
      - name: Test
        run: @GATE@
      - name: Scan
        if: ${{ !cancelled() }}
        run: jostle scan
      - name: Hunt
        if: ${{ !cancelled() && github.event_name == 'workflow_dispatch' }}
        run: jostle hunt --budget 30m --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Save the history
        if: ${{ always() && steps.history.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: |
            .jostle/history.sqlite
            .jostle/diagnoses.json
          key: ${{ steps.history.outputs.cache-primary-key }}
