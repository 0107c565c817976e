// Seeds Math.random for one test. Each run draws a new seed; set JOSTLE_TEST_SEED to repeat one.
const { createHash } = require("crypto");

const unseeded = Math.random;
const seed = process.env.JOSTLE_TEST_SEED || String(Math.floor(unseeded() * 2 ** 32));

/**
 * @param {string} test Its name, so that it draws the same values alone as in the suite.
 * @returns {() => void} Puts the unseeded generator back.
 */
exports.seedTest = (test) => {
  // A mock that the tests set up themselves stays in charge.
  if (Math.random !== unseeded) return () => {};
  let state = createHash("sha256").update(`${seed} ${test}`).digest().readInt32BE(0);
  Math.random = () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
  const seeded = Math.random;
  return () => {
    if (Math.random === seeded) Math.random = unseeded;
  };
};

/** @param {string} test */
exports.printSeed = (test) => {
  process.stderr.write(`Repeat "${test}" with JOSTLE_TEST_SEED=${seed}\n`);
};
