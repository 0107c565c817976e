// Where Vitest runs a file. It reports from here because a dying worker loses its messages.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(import.meta.url);
const events = require("./events.cjs");
const { plan, rankOf, fileId, arrange, shared, hideFromTests } = require("./plan.cjs");
const { nameTests, testsOf, failureOf } = require("./vitest.cjs");

/** @typedef {any} Task Vitest's own object for a file, a suite or a test. */

const { repeated, distribution } = shared("vitest");
const load = (/** @type {string} */ name) => import(pathToFileURL(`${distribution}/${name}`).href);
const Base = (await load("index.js")).TestRunner ?? (await load("runners.js")).VitestTestRunner;
hideFromTests();

/** @type {Map<Task, string>} The file's tests that have no outcome yet. */
let ids = new Map();
/** @type {Set<Task>} */
const begun = new Set();
/** @type {WeakSet<Task>} Those that the user has not skipped. */
const wanted = new WeakSet();
/** @type {WeakMap<Task, number>} A test's errors pile up over its attempts. */
const errorsSeen = new WeakMap();

const idOf = (/** @type {Task} */ test) => String(ids.get(test));

/** @param {Task} task */
function obeyPlan(task) {
  if (task.mode === "run") wanted.add(task);
  if (plan.measuring) task.retry = 0;
  if (plan.workers === 1) task.concurrent = false;
  if (plan.tests) task.shuffle = false;
  task.tasks?.forEach(obeyPlan);
}

/** @param {Task} task */
function leaveOut(task) {
  task.mode = "skip";
  task.result = { state: "skip" };
  ids.delete(task);
}

/** @param {Task} test @param {"pass" | "skip" | "fail"} status @param {unknown} [error] */
function finish(test, status, error = test.result?.errors?.[errorsSeen.get(test) ?? 0]) {
  if (ids.has(test)) events.finish(idOf(test), status, failureOf(error));
  ids.delete(test);
  begun.delete(test);
}

/** No hook follows a test that skips itself. */
function noticeSkips() {
  for (const test of begun) if (test.result?.state === "skip") finish(test, "skip");
}

export default class Runner extends Base {
  /** @param {Task} suite */
  async onBeforeRunSuite(suite) {
    noticeSkips();
    if ("filepath" in suite) {
      ids = nameTests(suite, repeated);
      obeyPlan(suite);
      if (plan.tests) {
        this.config.sequence.shuffle = false;
        const lists = (/** @type {Task} */ task) => (task.tasks ? [task.tasks] : []);
        arrange(suite, { lists, rank: (/** @type {Task} */ test) => rankOf(idOf(test)), leaveOut });
      }
    }
    await super.onBeforeRunSuite(suite);
  }

  /** @param {Task} test */
  async onBeforeRunTask(test) {
    noticeSkips();
    await super.onBeforeRunTask(test);
    if (test.mode !== "run" || !ids.has(test)) return finish(test, "skip");
    if (test.result?.state === "fail") return finish(test, "fail");
    if (begun.size > 0) events.emit("parallel");
    begun.add(test);
    events.start(idOf(test));
  }

  /** @param {Task} test @param {{retry: number}} attempt */
  onBeforeTryTask(test, attempt) {
    if (attempt?.retry > 0 && ids.has(test)) {
      const errors = test.result.errors ?? [];
      events.finish(idOf(test), "fail", failureOf(errors[errorsSeen.get(test) ?? 0]));
      errorsSeen.set(test, errors.length);
      events.start(idOf(test));
    }
    return super.onBeforeTryTask(test, attempt);
  }

  /** @param {Task} test */
  async onAfterRunTask(test) {
    await super.onAfterRunTask(test);
    const { state } = test.result;
    finish(test, state === "pass" || state === "fail" ? state : "skip");
  }

  /** Vitest skips the tests that a failed `beforeAll` blocks. Here they fail with its error. */
  async onAfterRunSuite(/** @type {Task} */ suite) {
    await super.onAfterRunSuite(suite);
    noticeSkips();
    const [error] = suite.result?.errors ?? [];
    const left = testsOf(suite).filter((/** @type {Task} */ test) => ids.has(test));
    for (const test of left) finish(test, error && wanted.has(test) ? "fail" : "skip", error);
    if (error && left.length === 0)
      events.broken(fileId((suite.file ?? suite).filepath), failureOf(error));
  }
}
