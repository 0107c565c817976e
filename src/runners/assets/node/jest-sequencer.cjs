"use strict";

module.exports = require("./jest.cjs").Sequencer;
