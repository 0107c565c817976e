# shellcheck shell=bash
# The build fetches tree-sitter and its grammars with `npm pack`.
need_program npm npm
