// @ts-nocheck
// Import `test` and `expect` from here, and each test gets a seeded Math.random. The seed is
// printed when a test fails. Pages keep their own generator.
const playwright = require("@playwright/test");
const { printSeed, seedTest } = require("./jostle.seed.cjs");

exports.expect = playwright.expect;

exports.test = playwright.test.extend({
  jostleSeed: [
    // Playwright reads the fixtures that this one needs from the pattern, so it must be there.
    // eslint-disable-next-line no-empty-pattern
    async ({}, use, info) => {
      const name = info.titlePath.join(" > ");
      const restore = seedTest(`${info.project.name} ${info.repeatEachIndex} ${name}`);
      await use();
      restore();
      if (info.status !== info.expectedStatus && info.status !== "skipped") printSeed(name);
    },
    { auto: true },
  ],
});
