// Runs or lists one file of tests.
"use strict";

const assert = require("node:assert");
const fs = require("node:fs");
const { plan } = require("./channel.cjs");

// The code under test shares these with the tests.
Object.freeze(assert);
Object.freeze(assert.strict);
if (plan.libraries && !fs.existsSync("node_modules")) fs.symlinkSync(plan.libraries, "node_modules");
if (plan.needsStandIns) require("./stand_in.cjs").writeStandIns(plan.teachers);
const driver = plan.framework === "jest" ? require("./under_jest.cjs") : require("./under_node.cjs");
// The code under test must not find the channel among the loaded modules.
for (const loaded of Object.values(require.cache)) {
  loaded?.children.splice(0);
  if (loaded && loaded.exports !== driver) delete require.cache[loaded.filename];
}
driver.run();
