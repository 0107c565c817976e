export default {
  test: { setupFiles: ["./jostle.setup.mjs"] },
};
