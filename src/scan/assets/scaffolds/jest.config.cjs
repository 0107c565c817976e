module.exports = {
  setupFilesAfterEnv: ["<rootDir>/jostle.setup.cjs"],
};
