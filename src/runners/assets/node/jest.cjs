// Jest's main process: adds a reporter and a sequencer to the user's configuration. The projects'
// own settings stay as they are, since they are part of the key of Jest's caches.
"use strict";

const { pathToFileURL } = require("url");
const events = require("./events.cjs");
const { plan, fileId, idMaker, selectFiles, share, repeatedPaths } = require("./plan.cjs");

const WORKER_DIED = /worker process (was terminated|crashed)|child process exceptions/;
const usesCircus = (/** @type {any} */ config) => config.testRunner.includes("jest-circus");

let usersSequencer = "";
/** @type {any[]} */
let projects = [];

class Sequencer {
  /** @param {unknown} options */
  constructor(options) {
    this.inner = import(pathToFileURL(usersSequencer).href).then((module) => {
      const Inner = module.default.default ?? module.default;
      return new Inner(options);
    });
  }

  /** @param {any[]} tests */
  async sort(tests) {
    const repeated = repeatedPaths(tests.map((test) => test.path));
    const names = projects.map((each, at) => [each.id ?? each.name, each.displayName?.name ?? String(at + 1)]);
    share("jest", { repeated, names: Object.fromEntries(names) });
    this.ready = await this.inner;
    const sorted = plan.tests ? selectFiles(tests, (test) => test.path) : await this.ready.sort(tests);
    // Jest starts no workers for files that it remembers as quick.
    if (plan.workers > 1) for (const test of sorted) test.duration = undefined;
    return sorted;
  }

  /** @param {unknown[]} tests @param {unknown} options */
  async shard(tests, options) {
    return (await this.inner).shard(tests, options);
  }

  /** @param {unknown[]} tests */
  allFailedTests(tests) {
    return this.ready.allFailedTests(tests);
  }

  /** @param {unknown[]} tests @param {unknown} results */
  cacheResults(tests, results) {
    this.ready.cacheResults(tests, results);
  }
}

class Reporter {
  onRunStart() {
    events.emit("begin");
  }

  /** @param {any} test @param {any} result */
  onTestResult(test, result) {
    const file = fileId(test.path);
    if (!usesCircus(test.context.config)) reportAfterwards(file, result.testResults);
    const error = result.testExecError;
    if (!error) return;
    const message = error.message || error.stack || result.failureMessage || "";
    if (WORKER_DIED.test(message)) events.workerDied(file, events.causeIn(message));
    else events.broken(file, { message, stack: error.stack });
  }

  /** @param {unknown} _contexts @param {any} results */
  onRunComplete(_contexts, results) {
    if (results.testResults.length < results.numTotalTestSuites)
      events.notReached("the remaining files");
    events.emit("done");
  }

  getLastError() {}
}

/** For Jasmine, the default until Jest 26, and custom runners. */
function reportAfterwards(/** @type {string} */ file, /** @type {any[]} */ results) {
  const makeId = idMaker();
  for (const { ancestorTitles, title, status, failureMessages } of results) {
    const outcome = status === "passed" ? "pass" : status === "failed" ? "fail" : "skip";
    events.finish(makeId(file, [...ancestorTitles, title]), outcome, failureMessages[0]);
  }
}

/** @param {any} users */
function overridesOf(users) {
  return {
    testSequencer: require.resolve("./jest-sequencer.cjs"),
    reporters: [...(users.reporters ?? [["default", {}]]), [require.resolve("./jest-reporter.cjs"), {}]],
    ...(plan.measuring && { bail: 0, watch: false, watchAll: false }),
    ...(plan.measuring && users.watch && { onlyChanged: false }),
    ...(plan.workers && { maxWorkers: plan.workers, runInBand: plan.workers === 1 }),
    ...(plan.tests && {
      randomize: false,
      passWithNoTests: true,
      coverageThreshold: undefined,
      coverageReporters: [],
    }),
  };
}

/** @param {any} jestConfig */
function attach(jestConfig) {
  const { readConfigs } = jestConfig;
  jestConfig.readConfigs = async (/** @type {unknown[]} */ ...args) => {
    const read = await readConfigs(...args);
    const users = read.globalConfig;
    projects = read.configs;
    usersSequencer = users.testSequencer;
    if (!projects.every(usesCircus)) events.emit("fact", "results only", "");
    if (users.randomize && !plan.tests) events.emit("shuffled");
    return { ...read, globalConfig: Object.freeze({ ...users, ...overridesOf(users) }) };
  };
}

/** A coverage threshold that is missed fails the run, and no other reporter is told. */
function attachToReporters(/** @type {any} */ { CoverageReporter }) {
  const setError = CoverageReporter.prototype._setError;
  CoverageReporter.prototype._setError = function (/** @type {Error} */ error) {
    events.emit("error", error.message);
    setError.call(this, error);
  };
}

module.exports = { attach, attachToReporters, Sequencer, Reporter };
