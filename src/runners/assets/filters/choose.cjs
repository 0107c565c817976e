// Leaves out the tests in ids.json or, with QUARANTINE=only, all others.
const { readFileSync } = require("fs");
const { dirname, join, relative, sep } = require("path");

const listed = new Set(JSON.parse(readFileSync(join(__dirname, "ids.json"), "utf8")));
const only = process.env.QUARANTINE === "only";

/** Returns a function that says, once for each test in order, whether it runs. */
module.exports = function chooser(root = dirname(__dirname)) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return (/** @type {string} */ path, /** @type {string[]} */ titles, project = "") => {
    const name = titles.filter((title, at) => title || at === titles.length - 1).join(" > ");
    const plain = `${relative(root, path).split(sep).join("/")}::${name}`;
    const full = project ? `${plain} [${project}]` : plain;
    const count = (counts.get(full) ?? 0) + 1;
    counts.set(full, count);
    // Some result files give a test only its titles.
    const ids = [plain, full, name, titles.join(" ").trim()];
    return ids.some((id) => listed.has(count > 1 ? `${id} #${count}` : id)) === only;
  };
};
