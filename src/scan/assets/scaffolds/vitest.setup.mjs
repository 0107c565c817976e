// @ts-nocheck
// Seeds Math.random for each test, and prints the seed when one fails.
import { beforeEach } from "vitest";
import seeds from "./jostle.seed.cjs";

beforeEach(({ task, expect, onTestFailed }) => {
  const name = expect.getState().currentTestName ?? task.name;
  onTestFailed(() => seeds.printSeed(name));
  return seeds.seedTest(`${task.file.name} ${name}`);
});
