// Usage: node report-page.cjs BROWSER PAGE. Uses the page as a person would, and prints what it saw.
const { chromium } = require("playwright-core");

async function main([executablePath, file]) {
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ offline: true });
  const seen = { errors: [], requests: [] };
  page.on("pageerror", (error) => seen.errors.push(error.message));
  page.on("console", (message) => seen.errors.push(message.text()));
  page.on("request", (request) => seen.requests.push(request.url()));
  await page.goto(`file://${file}`);

  const names = () => page.locator("#tests .name span:first-child").allTextContents();
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const press = (name) => page.getByRole("button", { name, exact: true }).press("Enter");

  seen.first = await names();
  seen.score = await page.locator("#score").textContent();
  seen.drawings = await page
    .locator("#trend svg, #tests tbody tr:first-child [role=img]")
    .evaluateAll((nodes) => nodes.map((node) => node.ariaLabel));
  seen.diagnoses = await page.locator("#diagnoses").textContent();

  await page.keyboard.press("/");
  await page.keyboard.type("SCRIPT");
  seen.searched = await names();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  seen.details = await page.locator(".details").textContent();
  seen.injected = await page.locator("img, main script, #planted").count();
  await page.locator("#search").fill("");

  await press("Takes");
  seen.slowest = (await names())[0];
  await press("Test");
  await press("Next");
  seen.secondPage = await page.locator("#shown").textContent();
  await page.locator("[data-verdict=regression]").press("Space");
  seen.regressions = await names();
  await page.locator("#groups li button").last().press("Enter");
  seen.inGroup = await names();
  seen.nodes = await page.locator("*").count();

  seen.light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  await page.waitForSelector("[data-theme=dark]");
  seen.dark = await background();
  await press("Light or dark");
  seen.toggled = await background();
  await browser.close();
  console.log(JSON.stringify(seen));
}

main(process.argv.slice(2));
