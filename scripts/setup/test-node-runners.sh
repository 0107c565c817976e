# shellcheck shell=bash
need_npm node-runners jest@30.5.2 vitest@4.1.12 mocha@12.0.3 @playwright/test@1.66.1 tape@5 ava@6 \
    ts-jest@29 typescript@5
