/* Fills page.html from the data that html.c writes. */

const draw = require("./page-draw.js");
const { OUTCOMES, count, duration, element, rateBar, runStrip, scoreChart } = draw;

/**
 * @typedef {import("./page-draw.js").Run} Run
 * @typedef {import("./page-draw.js").Attributes} Attributes
 * @typedef {import("./page-draw.js").Child} Child
 * @typedef {{title: string, message: string, count: number, tests: number[]}} Group
 * @typedef {{reason: string, figures?: string, broke: number, lost: number}} Details
 * @typedef {[string, number, number, number, number, number, number, number, number, string,
 *   Details?]} Row
 * @typedef {{id: string, title: string, standing: string, summary: ?string, culprits: string[],
 *   evidence: {condition: string, passed: number, failed: number, interval: number[]}[],
 *   ruledOut: string[], notTested: string[], nextSteps: string[], repro: ?string,
 *   failure: {message: ?string}}} Diagnosis
 * @typedef {ReturnType<typeof toTest>} Test
 * @typedef {"rank" | "id" | "rate" | "broke" | "lost" | "mean"} SortKey
 */

/** Only a page of rows is in the document, which keeps 50,000 tests quick. */
const PAGE_ROWS = 50;
const GROUPS_AT_A_TIME = 10;

/** @type {Record<string, string>} in order of urgency */
const VERDICTS = {
  regression: "regression",
  "stable-fail": "always failing",
  suspect: "suspect",
  flaky: "flaky",
  fixed: "fixed",
  new: "new",
  "stable-pass": "stable",
  skipped: "skipped",
};
const URGENCY = Object.keys(VERDICTS);

/** @type {(selector: string) => HTMLElement} */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/**
 * @type {{command: string, score: number, span: number, provoked: boolean, trend: ?string,
 *   warnings: string[], limits: string[], standings: string[], runs: Run[],
 *   diagnoses: Diagnosis[], groups: Group[], tests: Row[]}}
 */
const data = JSON.parse(find("#data").textContent ?? "");

/** @param {Row} row */
function toTest([id, standing, passed, failed, low, high, mean, least, most, stretches, details]) {
  const verdict = data.standings[standing];
  return {
    id, verdict, passed, failed, mean, least, most, stretches, details,
    interval: [low, high],
    rank: URGENCY.indexOf(verdict === "new" && failed ? "stable-fail" : verdict),
    rate: failed / (passed + failed || 1),
    broke: details?.broke ?? 0,
    lost: details?.lost ?? 0,
    groups: /** @type {Group[]} */ ([]),
    searched: id.toLowerCase(),
  };
}

const everyTest = data.tests.map(toTest);
for (const group of data.groups) {
  for (const index of group.tests) {
    everyTest[index].groups.push(group);
    everyTest[index].searched += `\n${group.title.toLowerCase()}`;
  }
}
const tests = everyTest.filter((test) => test.rank >= 0);

const search = /** @type {HTMLInputElement} */ (find("#search"));
const view = {
  verdict: "",
  group: /** @type {?Group} */ (null),
  sort: /** @type {SortKey} */ ("rank"),
  descending: false,
  page: 0,
};

/** @type {(attributes: Attributes, action: () => void, ...children: Child[]) => HTMLElement} */
function button(attributes, action, ...children) {
  const node = element("button", { type: "button", ...attributes }, ...children);
  node.addEventListener("click", action);
  return node;
}

/** @type {(texts: string[]) => HTMLElement[]} */
const items = (texts) => texts.map((text) => element("li", {}, text));

/** @type {(text: ?string | undefined) => Child} */
const paragraph = (text) => text && element("p", {}, text);

/** @param {Test} test */
function detailsRow(test) {
  const spread = `takes ${duration(test.mean)} (${duration(test.least)} to ${duration(test.most)})`;
  const failures = test.groups.map(({ title, message }) =>
    element("pre", {}, [title, ...message.split("\n").slice(1)].join("\n")),
  );
  const cell = element(
    "td",
    { colspan: 7 },
    paragraph(test.details?.reason ?? `passed ${count(test.passed, "time")}`),
    paragraph(test.details?.figures ?? spread),
    ...failures,
  );
  return element("tr", { class: "details" }, cell);
}

/** @param {Test} test */
function testRow(test) {
  const split = test.id.indexOf("::");
  const toggle = () => {
    const open = name.getAttribute("aria-expanded") !== "true";
    name.setAttribute("aria-expanded", String(open));
    if (open) row.after(detailsRow(test));
    else row.nextElementSibling?.remove();
  };
  const name = button(
    { class: "name", "aria-expanded": "false", title: test.id },
    toggle,
    element("span", {}, test.id.slice(split < 0 ? 0 : split + 2)),
    split > 0 && element("span", { class: "quiet" }, test.id.slice(0, split)),
  );
  const row = element(
    "tr",
    {},
    element("td", {}, element("span", { class: `badge ${test.verdict}` }, VERDICTS[test.verdict])),
    element("td", {}, name),
    element("td", {}, runStrip(test.stretches, data.runs)),
    element("td", {}, rateBar(test)),
    element("td", { class: "number" }, test.broke ? String(test.broke) : ""),
    element("td", { class: "number" }, test.lost ? duration(test.lost) : ""),
    element("td", { class: "number" }, test.passed + test.failed ? duration(test.mean) : ""),
  );
  return row;
}

function sortTests() {
  const key = view.sort;
  const sign = view.descending ? -1 : 1;
  tests.sort(
    (a, b) =>
      sign * (Number(a[key] > b[key]) - Number(a[key] < b[key])) ||
      b.broke - a.broke ||
      b.lost - a.lost ||
      Number(a.id > b.id) - Number(a.id < b.id),
  );
  for (const heading of document.querySelectorAll("th")) heading.removeAttribute("aria-sort");
  find(`th:has([data-sort=${key}])`).ariaSort = view.descending ? "descending" : "ascending";
}

/** @param {Partial<typeof view>} change */
function showTests(change = {}) {
  Object.assign(view, { page: 0 }, change);
  if (change.sort) sortTests();
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matching = tests.filter(
    (test) =>
      (!view.verdict || test.verdict === view.verdict) &&
      (!view.group || test.groups.includes(view.group)) &&
      words.every((word) => test.searched.includes(word)),
  );
  const first = view.page * PAGE_ROWS;
  const page = matching.slice(first, first + PAGE_ROWS);
  find("#tests tbody").replaceChildren(...page.map(testRow));
  find("#shown").textContent = page.length
    ? `${first + 1} to ${first + page.length} of ${count(matching.length, "test")}`
    : "No test matches";
  find("#previous").toggleAttribute("disabled", first === 0);
  find("#next").toggleAttribute("disabled", first + PAGE_ROWS >= matching.length);
  for (const chip of find("#verdicts").children) {
    chip.ariaPressed = String(chip.getAttribute("data-verdict") === view.verdict);
  }
  find("#chosen-group").hidden = !view.group;
  find("#chosen-group span").textContent = `Failing with: ${view.group?.title}`;
}

/** @param {Partial<typeof view>} change */
function goToTests(change) {
  showTests(change);
  find("#tests-heading").focus();
}

function addControls() {
  for (const verdict of ["", ...URGENCY]) {
    const number = tests.filter((test) => !verdict || test.verdict === verdict).length;
    const label = `${VERDICTS[verdict] ?? "all"} ${number.toLocaleString("en")}`;
    const attributes = { class: verdict, "data-verdict": verdict };
    if (number) find("#verdicts").append(button(attributes, () => showTests({ verdict }), label));
  }
  for (const heading of document.querySelectorAll("[data-sort]")) {
    const sort = /** @type {SortKey} */ (heading.getAttribute("data-sort"));
    heading.addEventListener("click", () => {
      const descending = view.sort === sort ? !view.descending : sort !== "id" && sort !== "rank";
      showTests({ sort, descending });
    });
  }
  for (const letter of "pfros") {
    find("#legend").append(runStrip(`${letter}1`, []), element("span", {}, OUTCOMES[letter].name));
  }
  find("#legend").append("Broke: runs that it failed. Lost: its share of their time.");
  search.addEventListener("input", () => showTests());
  find("#previous").addEventListener("click", () => goToTests({ page: view.page - 1 }));
  find("#next").addEventListener("click", () => goToTests({ page: view.page + 1 }));
  find("#chosen-group button").addEventListener("click", () => goToTests({ group: null }));
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const stops = [search, ...document.querySelectorAll("button.name")];
  const at = stops.indexOf(/** @type {Element} */ (event.target));
  let to = -1;
  if (event.key === "/" && at !== 0) to = 0;
  else if (event.key === "ArrowDown" && at >= 0) to = at + 1;
  else if (event.key === "ArrowUp") to = at - 1;
  const stop = stops[to];
  if (!(stop instanceof HTMLElement)) return;
  event.preventDefault();
  stop.focus();
}

function showMoreGroups() {
  const list = find("#groups ul");
  const shown = list.children.length;
  for (const group of data.groups.slice(shown, shown * 2 + GROUPS_AT_A_TIME)) {
    const size = `${group.count.toLocaleString("en")}× in ${count(group.tests.length, "test")}`;
    const choose = () => {
      search.value = "";
      goToTests({ group, verdict: "" });
    };
    list.append(element("li", {}, element("span", {}, size), button({}, choose, group.title)));
  }
  find("#groups").hidden = data.groups.length === 0;
  find("#more-groups").hidden = list.children.length === data.groups.length;
}

/** @type {(heading: string, content: Child) => Child} */
const part = (heading, content) =>
  content && element("div", {}, element("h4", {}, heading), content);

/** @type {(texts: string[]) => Child} */
const bullets = (texts) => texts.length > 0 && element("ul", {}, ...items(texts));

/** @param {string} command */
function reproBlock(command) {
  const text = element("pre", {}, command);
  const copyIt = () => {
    /* Where the clipboard is out of reach, it is at least selected. */
    getSelection()?.selectAllChildren(text);
    navigator.clipboard?.writeText(command).then(() => (copy.textContent = "Copied"), () => {});
  };
  const copy = button({}, copyIt, "Copy");
  return element("div", { class: "repro" }, text, copy);
}

/** @param {Diagnosis} diagnosis */
function diagnosisCard(diagnosis) {
  const rows = diagnosis.evidence.map((row) =>
    element(
      "tr",
      {},
      element("td", {}, row.condition),
      element("td", { class: "number" }, `${row.failed} of ${row.passed + row.failed}`),
      element("td", {}, rateBar(row)),
    ),
  );
  const message = diagnosis.failure.message;
  const cause = [
    part("Culprits", bullets(diagnosis.culprits)),
    part("Failure", message && element("pre", {}, message)),
    part("Next steps", bullets(diagnosis.nextSteps)),
  ];
  const proof = [
    part("How often it failed", rows.length > 0 && element("table", {}, ...rows)),
    part("Ruled out", paragraph(diagnosis.ruledOut.join(", "))),
    part("Not tested", paragraph(diagnosis.notTested.join(", "))),
  ];
  const badge = element("span", { class: "badge flaky" }, diagnosis.title);
  const standing = element("span", { class: "quiet" }, diagnosis.standing);
  return element(
    "article",
    { class: "card" },
    element("h3", {}, badge, ` ${diagnosis.id}`),
    element("p", {}, diagnosis.summary, " ", standing),
    element("div", { class: "columns" }, element("div", {}, ...cause), element("div", {}, ...proof)),
    part("Repro", diagnosis.repro && reproBlock(diagnosis.repro)),
  );
}

function drawTrend() {
  const figure = find("#trend");
  figure.hidden = data.runs.length < 2 || data.provoked;
  if (figure.hidden) return;
  const caption = `Score over time, counting the flakes seen in the ${data.span} runs up to each`;
  find("#trend-caption").textContent = caption;
  figure.querySelector("svg")?.remove();
  figure.append(scoreChart(data.runs, figure.clientWidth, data.trend ?? caption));
}

function showOverview() {
  const size = `${count(tests.length, "test")} in ${count(data.runs.length, "run")}`;
  const flaky = tests.filter((test) => test.verdict === "flaky").length;
  document.title = `jostle: ${size}`;
  find("#subtitle").textContent = size;
  find("#overview").hidden = tests.length === 0 || data.runs.length === 0;
  find("#score").textContent = data.score.toFixed(1);
  find("#score-note").textContent = `The share of tests that are not flaky. Flaky: ${flaky}.`;
  if (data.provoked && data.runs.length) {
    data.warnings.push("Conditions were varied, so the rates under Tests are not natural ones.");
  }
  for (const item of items(data.warnings)) find("#warnings").append(item);
  find("#limits").append(...items(data.limits));
  find("#diagnoses").hidden = data.diagnoses.length === 0;
  find("#diagnoses").append(...data.diagnoses.map(diagnosisCard));
}

function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const set = (/** @type {boolean} */ dark) => (dataset.theme = dark ? "dark" : "light");
  set(system.matches);
  system.addEventListener("change", () => set(system.matches));
  find("#theme").addEventListener("click", () => set(dataset.theme !== "dark"));
}

followTheme();
find("main").hidden = false;
showOverview();
drawTrend();
addControls();
showTests({ sort: "rank" });
showMoreGroups();
find("#more-groups").addEventListener("click", showMoreGroups);
document.addEventListener("keydown", onKey);
addEventListener("resize", drawTrend);
