// A reporter that adds this same file to every project's set-up, where it skips some tests.
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

const worker = /** @type {any} */ (globalThis).__vitest_worker__;
if (worker) {
  const chooser = createRequire(import.meta.url)("./choose.cjs");
  const { beforeAll } = await import(String("vitest"));
  beforeAll(() => {
    const runs = chooser();
    const file = worker.current;
    /** @type {(task: any, titles: string[]) => boolean} Whether any of it runs. */
    const visit = (task, titles) => {
      const kept = task.tasks
        ? task.tasks.filter((/** @type {any} */ t) => visit(t, [...titles, t.name])).length > 0
        : runs(file.filepath, titles, file.projectName);
      if (!kept && task !== file) Object.assign(task, { mode: "skip", result: { state: "skip" } });
      return kept;
    };
    visit(file, []);
  });
}

export default class {
  /** @param {any} vitest */
  onInit(vitest) {
    for (const { config } of vitest.projects) config.setupFiles.push(fileURLToPath(import.meta.url));
  }
}
