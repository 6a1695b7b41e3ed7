// The first view: a grid of students or submissions.

/** Laying out rows is what takes time, so a large class is drawn this many at once. */
const ROWS_AT_ONCE = 40;
const SCORES_ACROSS_PAPER = 4;

/** @type {(column: Column, sorted: () => void) => HTMLElement} */
function headerCell({ name, title, kind }, sorted) {
  const sort = address.get("sort");
  const descendsNext = sort === name || (sort !== `-${name}` && !kind.startsWith("text"));
  const sortByIt = () => {
    amendAddress({ sort: descendsNext ? `-${name}` : name });
    sorted();
  };
  const cell = element("th", { scope: "col", class: kind }, button(title, sortByIt, { class: "", tabindex: "-1", id: `sort-${name}` }));
  if (sort === name || sort === `-${name}`) cell.setAttribute("aria-sort", sort === name ? "ascending" : "descending");
  return cell;
}

/** @type {(shown: Column[], row: number) => HTMLElement} */
function gridRow(shown, row) {
  const cells = shown.map(({ kind, key, draw }, nth) =>
    element("td", { class: kind, ...(nth ? {} : { role: "rowheader" }) }, draw?.(row) ?? String(key(row) ?? "")),
  );
  return element("tr", {}, ...cells);
}

/** @param {Column[]} shown */
function gridTable(shown) {
  const head = element("thead", {}, element("tr", {}, ...shown.map((column) => headerCell(column, redraw))));
  const attributes = { class: "grid", role: "grid", "aria-label": isClass ? "Students" : "Submissions" };
  return /** @type {HTMLTableElement} */ (element("table", attributes, head, element("tbody")));
}

/** Paper cannot scroll sideways, so many problems make several tables. */
function gridsForPaper() {
  const isScore = (/** @type {Column} */ it) => it.name.startsWith("score:");
  const scores = columns.filter(isScore);
  const parts = scores.length > SCORES_ACROSS_PAPER ? chunks(scores, SCORES_ACROSS_PAPER) : [scores];
  return parts.map((part) => {
    const shown = columns.filter((it) => !isScore(it) || part.includes(it));
    const table = gridTable(shown);
    fill(table.tBodies[0], listedRows().map((row) => gridRow(shown, row)));
    return table;
  });
}

/** @param {Element} cell */
const stopIn = (cell) => /** @type {HTMLElement} */ (cell.querySelector("a, button") ?? cell);

/** @type {(grid: HTMLTableElement, event: KeyboardEvent, drawMore: () => void) => void} */
function moveInGrid(grid, event, drawMore) {
  const cell = /** @type {?HTMLTableCellElement} */ (/** @type {Element} */ (event.target).closest("td, th"));
  if (!cell || event.altKey || event.metaKey) return;
  const line = /** @type {HTMLTableRowElement} */ (cell.parentElement);
  const shownIn = (/** @type {HTMLTableRowElement} */ it) => [...it.cells].filter((it) => it.offsetWidth > 0);
  const [row, column] = [line.rowIndex, shownIn(line).indexOf(cell)];
  /** @type {Record<string, [number, number]>} */
  const moves = {
    ArrowUp: [Math.max(row - 1, 0), column],
    ArrowDown: [row + 1, column],
    ArrowLeft: [row, column - 1],
    ArrowRight: [row, column + 1],
    PageUp: [Math.max(row - 10, 0), column],
    PageDown: [row + 10, column],
    Home: [event.ctrlKey ? 0 : row, 0],
    End: [event.ctrlKey ? grid.rows.length - 1 : row, shownIn(line).length - 1],
  };
  if (!(event.key in moves)) return;
  event.preventDefault();
  const [toRow, toColumn] = moves[event.key];
  if (toRow >= grid.rows.length) drawMore();
  const next = shownIn(grid.rows[Math.min(toRow, grid.rows.length - 1)])[toColumn];
  if (!next) return;
  makeTabStop(grid, stopIn(next));
  stopIn(next).focus();
}

/**
 * The grid is one stop for Tab, which would otherwise take thousands of presses to leave it.
 * @type {(grid: HTMLElement, stop: HTMLElement) => void}
 */
function makeTabStop(grid, stop) {
  grid.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
  stop.tabIndex = 0;
}

/** @param {number[]} rows */
function gridOnScreen(rows) {
  const chosen = `score:${address.get("on")}`;
  const shown = columns.filter((it) => it.kind !== "score" || it.name === chosen || !isClass || problemNamed(address.get("on")) < 0);
  const grid = Object.assign(gridTable(shown), { id: "grid" });
  const body = grid.tBodies[0];
  const drawMore = (count = ROWS_AT_ONCE) => {
    for (const row of rows.slice(body.rows.length, body.rows.length + count)) body.append(gridRow(shown, row));
    more.hidden = body.rows.length === rows.length;
    more.textContent = `Show more (${rows.length - body.rows.length} left)`;
  };
  const more = button("", () => drawMore(), { id: "more" });
  const scroller = element("div", { class: "scroller" }, grid, more, rows.length ? "" : element("p", { class: "empty" }, "Nothing matches."));
  drawMore(ROWS_AT_ONCE + rows.indexOf(isClass ? studentAt(lastOpened) : lastOpened) + 1);
  makeTabStop(grid, stopIn(grid.rows[0].cells[0]));
  grid.addEventListener("keydown", (event) => moveInGrid(grid, event, drawMore));
  grid.addEventListener("focusin", (event) => makeTabStop(grid, /** @type {HTMLElement} */ (event.target)));
  new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && drawMore(), { root: scroller, rootMargin: "400px" }).observe(more);
  return scroller;
}

function gridCard() {
  const [count, holder] = [element("span", { id: "count", class: "muted", role: "status" }), element("div")];
  const drawRows = () => {
    const rows = listedRows();
    const asked = ["on", "verdict", "q"].map((part) => address.get(part)).filter((it) => it && printing);
    count.textContent = [`${rows.length} of ${allRows.length}`, ...asked].join(" · ");
    fill(holder, printing ? gridsForPaper() : [gridOnScreen(rows)]);
  };
  drawRows();
  const outcomes = [...new Set(report.results.map((it) => it.outcome))].sort();
  const legend = outcomes.map((it) => `${SHORT_STATUS[it] ?? it}: ${meaningOf(it)}`);
  const toolbar = element("div", { class: "toolbar" }, searchBox(drawRows), problemChoice(redraw), verdictChoice(drawRows), count);
  return card("", toolbar, holder, remark([...legend, ...(isClass ? ["✎: your decision"] : [])].join(" · ")));
}

addView({
  name: "students",
  title: isClass ? "Students" : "Submissions",
  isOffered: report.command !== "verify",
  draw: () => [element("div", { class: "overview" }, gridCard(), element("aside", {}, distributionCard(), attentionCard()))],
  order: (current) => listedRows().map((row) => (isClass ? positionOf(row, soughtProblem(row, report.results[current].problem)) : row)),
  keys: { "/": () => byId("search").focus() },
});

