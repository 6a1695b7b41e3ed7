// Run by `.ci/lint`, which installs these packages outside the checkout and names them in NODE_PATH.
const js = require("@eslint/js");
const globals = require("globals");

const PAGE = "src/report/html/script/*.js";

module.exports = [
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-var": "error",
      "prefer-const": "error",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
    },
  },
  { ignores: ["src/report/html/**"], languageOptions: { globals: globals.node } },
  { files: ["src/report/html/**/*.js"], languageOptions: { globals: globals.browser } },
  {
    // These are parts of one module. What needs all of them is checked on the joined text.
    files: [PAGE],
    rules: { "no-undef": "off", "no-unused-vars": "off", "prefer-const": "off" },
  },
];
