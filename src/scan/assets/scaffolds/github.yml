# Runs the tests so that only quarantined ones cannot fail the build, then looks for smells.
# jostle is one file. Put your copy where this job can download it, and set the repository
# variable JOSTLE_URL to its address. A runner that has jostle on its PATH needs neither.
name: jostle

on: [push, pull_request]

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
      - name: Test
        run: @GATE@
      - name: Scan
        if: ${{ !cancelled() }}
        run: jostle scan
