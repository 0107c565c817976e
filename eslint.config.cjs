const { createRequire } = require("node:module");

const tools = createRequire(`${__dirname}/.tools/node-lint/`);
const globals = tools("globals");

module.exports = [
  tools("@eslint/js").configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["tests/**", "examples/**", "src/**/scaffolds/**"],
    languageOptions: { globals: { ...globals.jest, ...globals.mocha } },
  },
];
