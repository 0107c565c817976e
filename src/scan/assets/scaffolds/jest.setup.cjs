// @ts-nocheck
// Seeds Math.random for each test, and prints the seed when one fails.
const { relative } = require("path");
const { printSeed, seedTest } = require("./jostle.seed.cjs");

let restore = () => {};

beforeEach(() => {
  const { testPath, currentTestName } = expect.getState();
  restore = seedTest(`${relative(__dirname, testPath)} ${currentTestName}`);
});

afterEach(() => {
  restore();
  // Jest has no hook for a failure, but it keeps the running test on the global object.
  const state = Object.getOwnPropertySymbols(globalThis).find(
    (symbol) => symbol.description === "JEST_STATE_SYMBOL",
  );
  if (globalThis[state]?.currentlyRunningTest?.errors.length) {
    printSeed(expect.getState().currentTestName);
  }
});
