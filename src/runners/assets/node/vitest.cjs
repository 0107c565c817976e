// Vitest's main process: a reporter that also sets the run up, since it sees the configuration.
"use strict";

const { dirname, resolve } = require("path");
const { pathToFileURL } = require("url");
const events = require("./events.cjs");
const { plan, fileId, idMaker, selectFiles, share, repeatedPaths } = require("./plan.cjs");

/** @typedef {any} Task Vitest's own object for a file, a suite or a test. */

const WORKER_DIED = /Worker \w+ emitted error|Worker exited unexpectedly|Channel closed/;
let distribution = "";
let displacedReporters = false;

/** @type {(task: Task) => Task[]} */
const testsOf = (task) => task.tasks?.flatMap(testsOf) ?? [task];
/** @type {(task: Task) => string[]} */
const titlesOf = (task) =>
  task && !("filepath" in task) ? [...titlesOf(task.suite), task.name] : [];

/** @param {Task} file @param {string[]} repeated @returns {Map<Task, string>} */
function nameTests(file, repeated) {
  const makeId = idMaker();
  const variant = repeated.includes(file.filepath) ? file.projectName : "";
  const name = (/** @type {Task} */ test) => makeId(fileId(file.filepath), titlesOf(test), variant);
  return new Map(testsOf(file).map((test) => [test, name(test)]));
}

/** An error as Vitest's own result files give it. @param {any} error */
const failureOf = (error) => ({ name: error?.name, message: String(error?.message ?? error), stack: error?.stack });

/** @param {string} name */
const distributed = (name) => pathToFileURL(resolve(distribution, name)).href;

/** Any `--reporter` displaces those of the configuration file. @param {any} vitest */
async function restoreReporters(vitest) {
  const configured = [(vitest.vite ?? vitest.server).config.test?.reporters ?? []].flat();
  if (configured.length === 0)
    configured.push("default", ...(process.env.GITHUB_ACTIONS === "true" ? ["github-actions"] : []));
  const builtIn =
    (await import(distributed("node.js"))).ReportersMap ??
    (await import(distributed("reporters.js"))).ReportersMap;
  for (const entry of configured) {
    const [name, options = {}] = Array.isArray(entry) ? entry : [entry];
    let reporter = name;
    if (typeof name === "string") {
      const path = name === "html" ? "@vitest/ui/reporter" : name;
      const load = (vitest.runner.import ?? vitest.runner.executeId).bind(vitest.runner);
      reporter = new (builtIn[name] ?? (await load(path)).default)(options);
    }
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}

/** @param {any} config */
function setWorkers(config) {
  const count = plan.workers;
  Object.assign(config, { maxWorkers: count, minWorkers: count, fileParallelism: count > 1 });
  for (const options of Object.values(config.poolOptions ?? {}))
    Object.assign(options, { maxForks: count, minForks: count, maxThreads: count, minThreads: count });
}

const pathOf = (/** @type {any} */ spec) => spec.moduleId ?? spec[1];
const isOurs = (/** @type {any} */ config) => config.runner === require.resolve("./vitest-runner.mjs");

class Reporter {
  /** @type {any} */
  vitest;
  /** @type {string[]} */
  repeated = [];
  finished = false;

  /** @param {any} vitest */
  async onInit(vitest) {
    this.vitest = vitest;
    events.emit("begin");
    const projects = vitest.projects.map((/** @type {any} */ project) => project.config);
    for (const config of new Set([vitest.config, ...projects])) {
      if (!config.runner && !config.browser?.enabled)
        config.runner = require.resolve("./vitest-runner.mjs");
      if (plan.measuring) config.bail = 0;
      if (plan.workers) setWorkers(config);
      if (plan.tests) config.passWithNoTests = true;
      else if (config.sequence.shuffle) events.emit("shuffled");
    }
    if (!projects.every(isOurs)) events.emit("fact", "results only", "");
    if (plan.tests && vitest.coverageProvider) vitest.coverageProvider.options.thresholds = undefined;
    this.addSequencer(vitest.config.sequence);
    if (displacedReporters) await restoreReporters(vitest);
  }

  /** @param {any} sequence */
  addSequencer(sequence) {
    const noteFiles = (/** @type {string[]} */ paths) => {
      this.repeated = [...this.repeated, ...repeatedPaths(paths)];
      share("vitest", { repeated: this.repeated, distribution });
      const workers = this.vitest.config.maxWorkers ?? require("os").availableParallelism() - 1;
      if (paths.length > 1 && workers > 1 && this.vitest.config.fileParallelism !== false)
        events.emit("parallel");
    };
    sequence.sequencer = class extends sequence.sequencer {
      /** @param {any[]} specs */
      async sort(specs) {
        noteFiles(specs.map(pathOf));
        return plan.tests ? selectFiles(specs, pathOf) : super.sort(specs);
      }
    };
  }

  /** @param {Task} file */
  reportFile(file) {
    const project = this.vitest.projects.find(
      (/** @type {any} */ each) => (each.config.name || "") === (file.projectName || ""),
    );
    const watched = file.pool !== "typescript" && (!project || isOurs(project.config));
    for (const [test, id] of watched ? [] : nameTests(file, this.repeated)) {
      const state = test.result?.state;
      const status = state === "pass" || state === "fail" ? state : "skip";
      events.finish(id, status, failureOf(test.result?.errors?.[0]));
    }
    const [error] = file.result?.errors ?? [];
    if (error && file.tasks.length === 0) events.broken(fileId(file.filepath), failureOf(error));
  }

  onTestRunEnd() {
    if (this.finished) return;
    this.finished = true;
    const files = this.vitest.state.getFiles();
    for (const file of files) this.reportFile(file);
    const { bail } = this.vitest.config;
    if (bail > 0 && this.vitest.state.getCountOfFailedTests() >= bail)
      events.notReached("the remaining tests");
    for (const error of this.vitest.state.getUnhandledErrors()) {
      const text = `${error.message} ${error.cause?.message}`;
      if (WORKER_DIED.test(text)) events.workerDied(null, events.causeIn(text));
      else if (!this.vitest.config.dangerouslyIgnoreUnhandledErrors)
        events.emit("error", `there was an unhandled error: ${events.firstLine(error)}`);
    }
    events.emit("done");
  }

  /** Before Vitest 3. */
  onFinished() {
    this.onTestRunEnd();
  }
}

/** @param {string} program */
function attach(program) {
  const words = process.argv.slice(2);
  if (["bench", "list", "init"].includes(words[0])) return;
  distribution = resolve(dirname(program), "dist");
  displacedReporters = !words.some((word) => /^--reporters?(=|$)/.test(word));
  const ours = [`--reporter=${require.resolve("./vitest-reporter.mjs")}`];
  if (plan.measuring && !words.includes("--run")) ours.push("--run");
  process.argv.splice(words.includes("--") ? words.indexOf("--") + 2 : Infinity, 0, ...ours);
}

module.exports = { attach, Reporter, nameTests, testsOf, failureOf };
