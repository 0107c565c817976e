// Jest's usual test runner, with some tests skipped.
const { createRequire } = require("module");
const chooser = require("./choose.cjs");

// Each package is looked up from the one that depends on it, as pnpm requires.
const circus = ["jest", "@jest/core", "jest-config", "jest-circus/runner"].reduce(
  (from, name) => createRequire(from).resolve(name),
  __filename,
);

/** @type {(...args: any[]) => unknown} */
module.exports = (globalConfig, config, environment, runtime, path, ...rest) => {
  const runs = chooser();
  /** @type {(block: any, titles: string[]) => void} */
  const visit = (block, titles) => {
    for (const child of block.children) {
      if (child.children) visit(child, [...titles, child.name]);
      else if (!runs(path, [...titles, child.name], config.displayName?.name)) child.mode = "skip";
    }
  };
  const handle = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (/** @type {any} */ event, /** @type {any} */ state) => {
    if (event.name === "run_start") visit(state.rootDescribeBlock, []);
    return handle?.(event, state);
  };
  const run = require(circus);
  return (run.default ?? run)(globalConfig, config, environment, runtime, path, ...rest);
};
