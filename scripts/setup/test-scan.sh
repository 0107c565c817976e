# shellcheck shell=bash
# Microsoft's package carries the SARIF schema, and js-yaml reads the workflows that init writes.
need_npm scan-formats @microsoft/jest-sarif@1.0.0-beta.0 js-yaml@4 --legacy-peer-deps
