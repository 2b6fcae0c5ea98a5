// The page of `corr diff` and `corr check`.
import { el, searchBox, section, stretch } from "./dom.js";
import { counted } from "./format.js";
import { card, notesPanel, pageHeader } from "./shell.js";
import { TreeTable } from "./table.js";

/** @import { BudgetRow, ComparedRow, ComparisonPage, Measure, Verdict } from "./page.js" */
/** @import { Column } from "./table.js" */

// A shape and a word go with every colour.
const verdictMarks = { regressed: "▲", improved: "▼", inconclusive: "?", unchanged: "=" };
const verdictRanks = { regressed: 3, improved: 2, inconclusive: 1, unchanged: 0 };

/**
 * @param {Verdict} verdict
 * @param {string} word
 */
function verdictBadge(verdict, word = verdict) {
  return el("span", `badge ${verdict}`, el("span", { "aria-hidden": true }, verdictMarks[verdict]), word);
}

/**
 * The mean as a bar, and each run as a tick.
 * @param {Measure} measure
 * @param {string} side
 * @param {number} scale
 */
function runsMeter(measure, side, scale) {
  const ticks =
    measure.runs.length > 1 ? measure.runs.map((run) => stretch("run", run / scale, run / scale)) : [];
  return el("span", `meter ${side}`, stretch("bar", 0, measure.value / scale), ...ticks);
}

/** @param {ComparedRow} row */
function describeChange({ relativeText, changeText, marginText }) {
  return relativeText ? `${relativeText} (${changeText} ${marginText})` : `${changeText} ${marginText}`;
}

/** @param {ComparedRow[]} rows */
function largestValue(rows) {
  const peaks = rows.map(({ before, after }) =>
    Math.max(before.value, after.value, ...before.runs, ...after.runs),
  );
  return Math.max(...peaks) || 1;
}

/**
 * The interval of the change against zero, over the band of changes too small to matter.
 * @param {ComparedRow} row
 * @param {number} reach The change at either end of the plot.
 */
function intervalPlot(row, reach) {
  /** @param {number} change */
  const at = (change) => 0.5 + change / reach / 2;
  return el(
    "span",
    { class: `interval ${row.verdict}`, title: describeChange(row) },
    stretch("band", at(-row.minimumEffect), at(row.minimumEffect)),
    stretch("zero", 0.5, 0.5),
    stretch("span", at(row.low), at(row.high)),
    stretch("point", at(row.change), at(row.change)),
  );
}

/**
 * @param {ComparisonPage} page
 * @returns {Column<ComparedRow>[]}
 */
function comparisonColumns({ rows, by }) {
  const scale = largestValue(rows);
  const reach =
    Math.max(...rows.map((row) => Math.max(-row.low, row.high, Math.abs(row.change)))) * 1.05 || 1;
  /** @type {(side: "before" | "after", title: string) => Column<ComparedRow>} */
  const sideColumn = (side, title) => ({
    title,
    className: "side",
    sortKey: (row) => row[side].value,
    cell: (row) => [el("span", "figure", row[side].text), runsMeter(row[side], side, scale)],
  });
  return [
    {
      title: "Verdict",
      className: "verdict",
      sortKey: (row) => verdictRanks[row.verdict],
      cell: (row) => [verdictBadge(row.verdict)],
    },
    {
      title: by.charAt(0).toUpperCase() + by.slice(1),
      className: "name",
      sortKey: (row) => row.name,
      cell: (row) => [
        el("span", { class: "level-function", title: row.fullName }, row.name),
        row.presence !== "both" && el("span", "tag", row.presence),
        row.where && el("span", "code muted", row.where),
      ],
    },
    sideColumn("before", "Base"),
    sideColumn("after", "New"),
    {
      title: "Change",
      className: "change",
      sortKey: (row) => row.change,
      cell: (row) => [
        el(
          "span",
          row.verdict === "unchanged" ? "muted" : "",
          row.changeText,
          row.relativeText && el("span", "figure", row.relativeText),
        ),
      ],
    },
    { title: "95% interval", className: "plotted", cell: (row) => [intervalPlot(row, reach)] },
  ];
}

/** @param {ComparedRow} row */
function bothSides(row) {
  const scale = largestValue([row]);
  /** @type {(side: "before" | "after", title: string) => HTMLElement} */
  const half = (side, title) => {
    const details = row[side].details.flatMap(([label, value]) => [el("dt", {}, label), el("dd", {}, value)]);
    const heading = el("h4", {}, `${title} · ${row[side].text}`);
    return el("div", {}, heading, runsMeter(row[side], side, scale), el("dl", {}, ...details));
  };
  const change = el(
    "p",
    {},
    verdictBadge(row.verdict),
    ` ${describeChange(row)}`,
    el("span", "muted", row.reason && `: ${row.reason}`),
  );
  const worst = row.worstLine && el("p", {}, "Rose most at ", el("code", {}, row.worstLine));
  return [
    el("div", "detail-head", el("h3", {}, row.fullName), change, worst),
    el("div", "halves", half("before", "Base"), half("after", "New")),
  ];
}

/** @param {ComparisonPage} page */
function changesSection(page) {
  const detail = el("div", { class: "panel both-sides", "aria-live": "polite" });
  const table = new TreeTable({
    label: "Changes",
    columns: comparisonColumns(page),
    items: page.rows,
    childrenOf: () => [],
    textOf: (row) => [row.fullName, row.where, row.verdict].join(" "),
    onSelect: ([row]) => row && detail.replaceChildren(...bothSides(row)),
  });
  table.select(page.rows.slice(0, 1));
  const help = page.acrossPlatforms
    ? "Counts on different platforms are not alike, so these are shares."
    : "Ticks are single runs. The grey band covers changes too small to count.";
  const omitted =
    page.rowsOmitted > 0 ? ` Left out: ${counted(page.rowsOmitted, "row")} that changed less.` : "";
  const search = searchBox("Search names and verdicts  /", (query) => table.search(query));
  return section("changes", "Changes", [search], table.element, el("p", "footnote", help + omitted), detail);
}

/** @param {BudgetRow} budget */
function budgetItem({ verdict, status, text, used, limit, over }) {
  return el(
    "li",
    verdict,
    el("span", {}, verdictBadge(verdict, status)),
    el("div", {}, el("p", {}, text), ...over.map((use) => el("p", "code muted", use))),
    el("span", "meter", stretch("bar", 0, used), stretch("run", limit, limit)),
  );
}

/** @param {ComparisonPage} page */
function comparisonCards({ sides, total, acrossPlatforms }) {
  const cards = sides.map(({ label, runs, facts }, index) => {
    const names = el("p", { class: "clipped", title: runs.join("\n") }, runs.join(", "));
    const value = (index === 0 ? total?.before : total?.after)?.text ?? counted(runs.length, "run");
    return card(label, value, names, el("p", "muted", facts.join(" · ")));
  });
  if (total && !acrossPlatforms) {
    const verdict = el("p", {}, verdictBadge(total.verdict), ` ${total.reason}`);
    cards.push(
      card(
        "Change in the total",
        total.relativeText,
        el("p", {}, `${total.changeText} ${total.marginText}`),
        verdict,
      ),
    );
  }
  return el("div", "cards", ...cards);
}

/** @param {ComparisonPage} page */
export function showComparison(page) {
  const budgets = el("ul", "panel budgets", ...page.budgets.map(budgetItem));
  const finding = el("div", {}, el("h2", {}, page.headline), page.doubts && el("p", "muted", page.doubts));
  const main = el(
    "main",
    {},
    el("div", `banner ${page.verdict}`, verdictBadge(page.verdict, page.verdictText), finding),
    comparisonCards(page),
    notesPanel(page.notes, page.sentences),
    page.budgets.length > 0 && section("budgets", "Budgets", [], budgets),
    page.rows.length > 0 && changesSection(page),
  );
  document.body.replaceChildren(pageHeader(page), main);
}
