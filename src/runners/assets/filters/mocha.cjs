// A root hook that takes some tests out of the run.
const chooser = require("./choose.cjs");

/** @param {any} suite @param {ReturnType<typeof chooser>} runs */
function prune(suite, runs) {
  suite.tests = suite.tests.filter((/** @type {any} */ test) =>
    runs(test.file, [suite.fullTitle(), test.title]),
  );
  for (const child of suite.suites) prune(child, runs);
}

exports.mochaHooks = {
  /** @this {any} */
  beforeAll() {
    prune(this.test.parent, chooser());
  },
};
