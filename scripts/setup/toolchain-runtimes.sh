# shellcheck shell=bash
# The runtimes under which the preload library is proved, besides Python and Node.
need_program javac default-jdk-headless
need_program rustc rustc
# Debian has no .NET.
command -v dotnet >/dev/null || need_conda dotnet dotnet-sdk
