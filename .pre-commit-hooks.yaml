# Both scan the whole project, as CI does, so jostle.json and the baseline mean the same here.
- id: jostle-scan
  name: jostle scan
  description: Finds smells of flakiness in tests. It builds jostle on first use.
  entry: jostle scan --severity warning
  language: python
  pass_filenames: false
  files: \.(py|[cm]?[jt]sx?|cs|go|java|rb|rs)$

- id: jostle-scan-system
  name: jostle scan
  description: Finds smells of flakiness in tests, with the jostle on your PATH.
  entry: jostle scan --severity warning
  language: system
  pass_filenames: false
  files: \.(py|[cm]?[jt]sx?|cs|go|java|rb|rs)$
