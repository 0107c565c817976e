// The first two tests of examples/shop/sound.txt, in Playwright.
// Usage: node browser-playwright.cjs PLAYWRIGHT_FOLDER BROWSER URL RUNS browser|context
const assert = require("node:assert");

const [folder, executablePath, baseURL, runs, fresh] = process.argv.slice(2);
const { chromium } = require(folder);

/** @type {((page: any) => Promise<void>)[]} */
const tests = [
  async (page) => {
    await page.goto("/");
    await page.getByRole("searchbox").fill("tea");
    await page.getByRole("button", { name: "Search" }).click();
    await page.waitForLoadState();
    assert(page.url().includes("/search"));
    assert((await page.innerText("body")).includes("3 results"));
    assert.equal(await page.getByRole("listitem").count(), 3);
  },
  async (page) => {
    await page.goto("/checkout");
    await page.getByLabel("Email").fill("a@b.example");
    await page.getByLabel("Size").selectOption("Large");
    await page.getByLabel("Gift wrap").check();
    await page.getByRole("button", { name: "Place order" }).click();
    await page.waitForLoadState();
    assert.equal(await page.title(), "Thanks");
    assert(page.url().includes("size=Large"));
    assert(!(await page.innerText("body")).includes("Error"));
  },
];

async function main() {
  const shared = fresh === "context" ? await chromium.launch({ executablePath }) : undefined;
  for (let run = 0; run < Number(runs); run++) {
    for (const test of tests) {
      const browser = shared ?? (await chromium.launch({ executablePath }));
      const context = await browser.newContext({ baseURL });
      await test(await context.newPage());
      await (shared ? context : browser).close();
    }
  }
  await shared?.close();
}

main();
