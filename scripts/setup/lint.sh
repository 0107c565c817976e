# shellcheck shell=bash
need_apt clang-format clang-tidy shellcheck
need_python python-lint ruff==0.16.9 mypy==2.3.0 pytest==9.1.1
need_npm node-lint eslint@10.16.0 @eslint/js@10.0.1 globals@17.14.0 typescript@5.9.3 @types/node@20
