// A reporter that takes some tests out of the run.
const { dirname } = require("path");
const chooser = require("./choose.cjs");

module.exports = class {
  /** @param {any} run */
  preprocess({ config, suite, testRun }) {
    const projects = suite.suites.map((/** @type {any} */ each) => each.project());
    const helpers = projects.flatMap((/** @type {any} */ p) => [...p.dependencies, p.teardown]);
    for (const test of suite.allTests()) {
      const [, project, file, ...titles] = test.titlePath();
      const runs = chooser(config.configFile && dirname(config.configFile));
      if (!helpers.includes(project) && !runs(`${config.rootDir}/${file}`, titles, project))
        testRun.exclude(test);
    }
  }

  printsToStdio() {
    return false;
  }
};
