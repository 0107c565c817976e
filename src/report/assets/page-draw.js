/* The report's drawings. Text from tests only ever becomes a text node. */

/**
 * @typedef {{name: string, variant: ?string, time: number, score: number, failed: number,
 *   trouble: boolean}} Run
 * @typedef {Record<string, string | number>} Attributes
 * @typedef {Node | string | null | undefined | false} Child
 */

/** @type {Record<string, {name: string, top: number, height: number}>} */
const OUTCOMES = {
  p: { name: "passed", top: 5, height: 10 },
  f: { name: "failed", top: 0, height: 20 },
  r: { name: "passed and failed", top: 2, height: 16 },
  o: { name: "outage", top: 0, height: 20 },
  s: { name: "skipped", top: 9, height: 2 },
  a: { name: "absent", top: 0, height: 0 },
};

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
const element = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => SVGElement} */
const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(number: number, noun: string) => string} */
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} milliseconds */
function duration(milliseconds) {
  if (milliseconds < 999.5) return `${milliseconds.toFixed(milliseconds < 9.95 ? 1 : 0)} ms`;
  if (milliseconds < 60e3) return `${(milliseconds / 1e3).toFixed(1)} s`;
  if (milliseconds < 3600e3) return `${(milliseconds / 60e3).toFixed(1)} min`;
  return `${(milliseconds / 3600e3).toFixed(1)} h`;
}

/** @param {number} share */
function percent(share) {
  const nearEnd = (share > 0 && share < 0.01) || (share < 1 && share > 0.99);
  return `${(100 * share).toFixed(nearEnd ? 1 : 0)}%`;
}

/** @param {{passed: number, failed: number, interval: number[]}} tally */
function rateBar({ passed, failed, interval: [low, high] }) {
  if (passed + failed === 0) return null;
  const rate = failed / (passed + failed);
  const label = `failed ${failed} of ${passed + failed}; ${percent(low)} to ${percent(high)}`;
  const track = element(
    "div",
    { class: "track", role: "img", "aria-label": label },
    element("i", { style: `left: ${100 * low}%; width: ${100 * (high - low)}%` }),
    element("b", { style: `left: ${100 * rate}%` }),
  );
  return element("div", { class: "rate", title: label }, element("span", {}, percent(rate)), track);
}

/** @param {Run} run */
function runLabel(run) {
  const time = run.time ? new Date(1000 * run.time).toLocaleString() : "";
  return [run.name, run.variant, time].filter(Boolean).join(", ");
}

/**
 * One row of the heat map.
 * @param {string} stretches as in "p40f1p59"
 * @param {Run[]} runs
 */
function runStrip(stretches, runs) {
  /** @type {Record<string, string>} */
  const paths = { p: "", s: "", o: "", r: "", f: "", a: "" };
  /* A few runs would make cells too wide to read as a row, and many leave no room for gaps. */
  const width = runs.length ? Math.max(runs.length, 20) : 1;
  const gapped = width <= 60;
  let letters = "";
  for (const [, letter, digits] of stretches.matchAll(/([a-z])(\d+)/g)) {
    const { top, height } = OUTCOMES[letter];
    const length = Number(digits);
    const [boxes, across] = gapped ? [length, 0.8] : [1, length];
    for (let i = 0; i < boxes; i++) {
      paths[letter] += `M${letters.length + i} ${top}h${across}v${height}h-${across}z`;
    }
    letters += letter.repeat(length);
  }
  const present = Object.keys(paths).filter((letter) => paths[letter]);
  const label = present.map((l) => `${letters.split(l).length - 1} ${OUTCOMES[l].name}`).join(", ");
  const tip = shape("title", {}, label);
  const strip = shape(
    "svg",
    {
      class: gapped ? "strip gapped" : "strip",
      viewBox: `0 0 ${width} 20`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": label,
    },
    tip,
    ...present.map((letter) => shape("path", { class: letter, d: paths[letter] })),
  );
  strip.addEventListener("pointermove", (event) => {
    const box = strip.getBoundingClientRect();
    const at = Math.floor(((event.clientX - box.left) / box.width) * width);
    if (runs[at]) tip.textContent = `${runLabel(runs[at])}: ${OUTCOMES[letters[at]].name}`;
  });
  return strip;
}

/**
 * The score as a line, above a bar for the failures of each run.
 * @param {Run[]} runs
 * @param {number} width in pixels
 * @param {string} label
 */
function scoreChart(runs, width, label) {
  const [left, top, bottom, base] = [44, 10, 80, 113];
  const step = (width - left) / runs.length;
  const lowest = runs.reduce((least, run) => Math.min(least, run.score), 100);
  const range = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50].find((r) => lowest >= 100 - r) ?? 100;
  const most = runs.reduce((m, run) => Math.max(m, run.trouble ? 0 : run.failed), 1);
  const y = (/** @type {number} */ score) => top + ((100 - score) / range) * (bottom - top);
  const line = runs.map((run, i) => `${left + (i + 0.5) * step} ${y(run.score)}`).join("L");

  const chart = shape("svg", { role: "img", "aria-label": label });
  for (const score of [100, 100 - range / 2, 100 - range]) {
    chart.append(
      shape("path", { class: "grid", d: `M${left} ${y(score)}H${width}` }),
      shape("text", { x: left - 8, y: y(score) + 4, "text-anchor": "end" }, `${+score.toFixed(2)}`),
    );
  }
  chart.append(
    shape("path", { class: "area", d: `M${line}V${bottom}H${left + step / 2}z` }),
    shape("path", { class: "line", d: `M${line}` }),
    shape("text", { x: left - 8, y: base, "text-anchor": "end" }, "failed"),
    shape("text", { x: left, y: base + 14 }, "run 1"),
    shape("text", { x: width, y: base + 14, "text-anchor": "end" }, `run ${runs.length}`),
  );
  runs.forEach((run, i) => {
    const height = run.trouble ? 24 : run.failed && Math.max(2, (24 * run.failed) / most);
    const bar = Math.min(Math.max(step * 0.7, 1), 16);
    const x = left + (i + 0.5) * step - bar / 2;
    const tip = `${runLabel(run)}: score ${run.score.toFixed(1)}, ${run.failed} failed`;
    const target = { class: "target", x: left + i * step, y: 0, width: step, height: base };
    const kind = run.trouble ? "trouble" : "failed";
    chart.append(
      shape("rect", { class: kind, x, y: base - height, width: bar, height }),
      shape("rect", target, shape("title", {}, tip)),
    );
  });
  return chart;
}

module.exports = { OUTCOMES, count, duration, element, rateBar, runStrip, scoreChart };
