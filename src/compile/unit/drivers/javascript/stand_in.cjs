// Writes a module for each one that the teacher's files import and that is not there, so that their
// tests can be listed with no solution.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const ANYTHING = `const anything$ = new Proxy(function () {}, {
  get: (target, key) => key === "then" ? undefined
    : key === Symbol.toPrimitive ? () => "" : key === Symbol.iterator ? function* () {} : anything$,
  apply: () => anything$,
  construct: () => anything$,
});`;
const IMPORT = /(?:\b(?:import|export)\b([^'"`;()]*?)|\b(require|import|requireActual)\s*\(\s*)['"`](\.\.?\/[^'"`]+)['"`]/g;

/**
 * @param {string} clause What stands between `import` and the module's name.
 * @param {string} source
 */
function namesIn(clause, source) {
  const listed = /\{(.*)\}/s.exec(clause.replace(/\/\/.*/g, ""))?.[1].split(",") ?? [];
  const whole = /\*\s*as\s+(\w+)/.exec(clause)?.[1];
  const members = whole ? source.match(new RegExp(`(?<=\\b${whole}\\.)\\w+`, "g")) ?? [] : [];
  return [...listed.map((it) => it.trim().split(/\s/)[0]), ...members].filter(Boolean);
}

/** @param {string[]} teachers */
function writeStandIns(teachers) {
  /** @type {Map<string, string[] | undefined>} The names to export, unless the module is required. */
  const modules = new Map();
  for (const file of teachers.filter((it) => /\.[cm]?jsx?$/.test(it))) {
    const source = fs.readFileSync(file, "utf8");
    for (const [, clause = "", call, written] of source.matchAll(IMPORT)) {
      const name = path.join(path.dirname(file), written);
      const isThere = ["", ".js", ".json", ".cjs", ".mjs"].some((it) => fs.existsSync(name + it));
      if (isThere || name.startsWith("..")) continue;
      const module = /\.([cm]?jsx?|json)$/.test(name) ? name : `${name}.js`;
      const isRequired = call?.startsWith("require") || module.endsWith(".cjs") && !clause.includes("{");
      modules.set(module, isRequired ? modules.get(module) : [...modules.get(module) ?? [], ...namesIn(clause, source)]);
    }
  }
  for (const [module, names] of modules) {
    const unique = [...new Set(["default", ...names ?? []])];
    let exported = `export { ${unique.map((it) => `anything$ as ${it}`).join(", ")} };`;
    if (!names) exported = "module.exports = anything$;";
    else if (module.endsWith(".cjs")) exported = unique.map((it) => `exports.${it} = anything$;`).join("\n");
    fs.mkdirSync(path.dirname(module), { recursive: true });
    fs.writeFileSync(module, module.endsWith(".json") ? "{}" : `${ANYTHING}\n${exported}\n`);
  }
}

module.exports = { writeStandIns };
