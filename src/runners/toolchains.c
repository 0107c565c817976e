#include "runners/toolchains.h"

#include <stddef.h>

const Toolchain toolchains[] = {
    {"pytest", "pytest", ".venv/bin/pytest", "pip install pytest"},
    {"node-test", "node", NULL, "apt-get install nodejs"},
    {"jest", "jest", "node_modules/.bin/jest", "npm install --save-dev jest"},
    {"vitest", "vitest", "node_modules/.bin/vitest", "npm install --save-dev vitest"},
    {"mocha", "mocha", "node_modules/.bin/mocha", "npm install --save-dev mocha"},
    {"playwright", NULL, "node_modules/.bin/playwright", "npm install --save-dev @playwright/test"},
    {"go", "go", NULL, "apt-get install golang-go"},
    {"dotnet", "dotnet", NULL, "install the .NET SDK"},
    {"cargo", "cargo", NULL, "apt-get install cargo"},
    {"rspec", "rspec", "bin/rspec", "apt-get install ruby-rspec"},
    {"ctest", "ctest", NULL, "apt-get install cmake"},
    {"maven", "mvn", "mvnw", "apt-get install maven"},
    {"gradle", "gradle", "gradlew", "apt-get install gradle"},
    {NULL},
};
