// The figures at the top of the page, and the distribution of scores.

const BINS = 10;

/** Each student's total or each submission's score, with its best. */
const standings = () => (isClass ? report.students.map(({ best }, student) => ({ score: totalOf(student), best })) : report.results);

/** @param {string} level */
const findingsAt = (level) => report.attention.filter((it) => it.finding?.level === level).length;

/** A problem whose solutions could not be judged is known only by its findings. */
const problemCount = () => new Set([...report.problems.map((it) => it.name), ...report.attention.flatMap((it) => it.finding?.problem || [])]).size;

function figures() {
  const { results } = report;
  if (report.command === "verify") {
    const labelled = results.filter((it) => it.as_expected).length;
    return { Errors: findingsAt("error"), Warnings: findingsAt("warning"), Solutions: results.length, "As labelled": labelled };
  }
  if (!isClass) return { Submissions: results.length, Accepted: results.filter((it) => it.outcome === "AC").length };
  const all = standings();
  const scores = all.flatMap(({ score }) => (score === null ? [] : [score])).sort((a, b) => a - b);
  const middle = (scores.length - 1) / 2;
  const mean = scores.reduce((sum, score) => sum + score, 0) / scores.length;
  const median = (scores[Math.floor(middle)] + scores[Math.ceil(middle)]) / 2;
  return {
    Students: all.length,
    Mean: scores.length ? decimal(mean, 1) : "—",
    Median: scores.length ? decimal(median, 1) : "—",
    "Out of": decimal(all[0]?.best ?? 0),
    "No total yet": all.length - scores.length,
  };
}

function drawHeader() {
  const items = Object.entries(figures()).map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, String(value))));
  fill(byId("figures"), items);
  const reused = report.reused ? ` · ${counted(report.reused, "test")} reused` : "";
  const sandbox = report.sandbox === "none" ? badge("open", "sandbox: none (no isolation)") : `sandbox: ${report.sandbox}`;
  const verified = report.command !== "verify" ? [] : [findingsAt("error") ? badge("bad", "failed") : badge("good", "passed"), " "];
  fill(byId("facts"), [...verified, `${counted(problemCount(), "problem")}${reused} · `, sandbox]);
  drawSaving();
  drawTabs();
}

function distributionCard() {
  const bins = Array(BINS).fill(0);
  let leftOut = 0;
  for (const { score, best } of standings()) {
    if (score === null || best <= 0) leftOut += 1;
    else bins[Math.max(0, Math.min(BINS - 1, Math.floor((score * BINS) / best + 1e-9)))] += 1;
  }
  const [tallest, step] = [Math.max(1, ...bins), 100 / BINS];
  const items = bins.map((count, nth) => {
    const label = `${nth * step}% to ${(nth + 1) * step}%: ${count}`;
    const parts = [element("b", {}, String(count)), bar(count / tallest), element("span", {}, `${nth * step}+`)];
    return element("li", { "aria-label": label, title: label }, ...parts);
  });
  const note = remark(`Percent of the maximum${leftOut ? ` · ${leftOut} not counted` : ""}`);
  return card("Score distribution", element("ol", { id: "distribution" }, ...items), note);
}

