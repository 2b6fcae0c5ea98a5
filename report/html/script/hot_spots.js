// The table of functions, lines and instructions, beside the code of the chosen function.
import { codeView } from "./code.js";
import { el, searchBox, section, stretch } from "./dom.js";
import { counted, formatShare, formatWeight, withCommas } from "./format.js";
import { TreeTable } from "./table.js";

/** @import { EventData, FunctionSpot, Spot } from "./page.js" */
/** @import { Column } from "./table.js" */

/** @typedef {Spot & Partial<FunctionSpot>} AnySpot */

/**
 * @param {EventData} event
 * @returns {Column<AnySpot>[]}
 */
function spotColumns(event) {
  const total = event.totals.weight;
  const scale = event.functions.reduce((most, spot) => Math.max(most, Math.min(spot.high, total)), 1);
  return [
    {
      title: "Share",
      className: "share",
      sortKey: (spot) => spot.weight,
      cell: (spot) => [
        el("span", "figure", formatShare(spot.weight, total)),
        el(
          "span",
          { class: "meter", title: describeSpot(spot, event) },
          stretch("bar", 0, spot.weight / scale),
          spot.high > spot.low && stretch("whisker", spot.low / scale, spot.high / scale),
        ),
      ],
    },
    {
      title: event.unit === "ns" ? "Time" : "Events",
      className: "number",
      sortKey: (spot) => spot.weight,
      cell: (spot) => [formatWeight(spot.weight, event.unit)],
    },
    {
      title: "Function, line, instruction",
      className: "name",
      sortKey: (spot) => spot.name,
      cell: (spot) => [
        el("span", { class: `level-${spot.level}`, title: spot.fullName ?? spot.file }, spot.name),
        spot.joined > 0 &&
          el(
            "span",
            { class: "tag", title: "Samples whose PC was inferred" },
            spot.joined === spot.samples ? "joined" : `${formatShare(spot.joined, spot.samples)} joined`,
          ),
        spot.text && el("span", "code muted", spot.text),
      ],
    },
    {
      title: "Image",
      className: "image",
      sortKey: (spot) => spot.image ?? "",
      cell: (spot) => [el("span", { title: spot.image }, spot.image)],
    },
  ];
}

/**
 * @param {Spot} spot
 * @param {EventData} event
 */
function describeSpot(spot, event) {
  const total = event.totals.weight;
  const share = `${formatShare(spot.weight, total)} of ${event.name}`;
  if (event.traced) return `${share}, counted exactly`;
  const joined = spot.joined > 0 ? `, ${withCommas(spot.joined)} of them joined` : "";
  const interval = `${formatShare(spot.low, total)} to ${formatShare(spot.high, total)}`;
  return `${share} (95% interval ${interval}) from ${counted(spot.samples, "sample")}${joined}`;
}

/**
 * @param {string} title
 * @param {{name: string, weight: number}[]} parts
 * @param {number} whole
 */
function breakdown(title, parts, whole) {
  const rows = parts.map(({ name, weight }) =>
    el(
      "li",
      {},
      el("span", "figure", formatShare(weight, whole)),
      el("span", "meter", stretch("bar", 0, weight / whole)),
      el("span", { class: "clipped", title: name }, name),
    ),
  );
  return parts.length > 0 && el("div", "breakdown", el("h4", {}, title), el("ul", {}, ...rows));
}

/**
 * @param {Spot} spot
 * @returns {Spot}
 */
function hottestWithin(spot) {
  const [first] = spot.children ?? [];
  return first ? hottestWithin(first) : spot;
}

/** @param {EventData} event */
function detailPanel(event) {
  const element = el("div", { class: "panel detail", role: "region", "aria-label": "The chosen function" });
  const description = el("p", { "aria-live": "polite" });
  /** @type {AnySpot | undefined} */
  let shown;
  /** @type {ReturnType<typeof codeView> | undefined} */
  let code;

  /** @param {AnySpot} spot */
  const build = (spot) => {
    shown = spot;
    code = spot.code && codeView(spot.code, event.totals.weight);
    const callers = spot.callers ?? [];
    const origin = el("p", "muted clipped", [spot.image, spot.file].filter(Boolean).join(" · "));
    const parts = [
      el("div", "detail-head", el("h3", { title: spot.fullName }, spot.fullName), origin, description),
      code?.element,
      !code && breakdown("Inside it", spot.children?.slice(0, 8) ?? [], spot.weight),
      breakdown("Called from", code ? callers.slice(0, 3) : callers, spot.weight),
      spot.whyNoCode && el("p", "aside", spot.whyNoCode),
    ];
    element.replaceChildren(...parts.filter((part) => part instanceof Node));
  };

  /** @param {AnySpot[]} path */
  const show = (path) => {
    const [outer, chosen] = [path[0], path.at(-1)];
    if (!outer || !chosen) return;
    if (outer !== shown) build(outer);
    description.textContent = (chosen === outer ? "" : `${chosen.name}: `) + describeSpot(chosen, event);
    const place = chosen === outer ? hottestWithin(outer) : chosen;
    code?.show({ path: place.file, line: place.line, offset: place.offset });
  };
  return { element, show };
}

/** @param {EventData} event */
function omissionNote(event) {
  const bounds =
    "Whiskers are 95% intervals. Only the heaviest lines and instructions of a function are listed.";
  if (event.functionsOmitted === 0) return bounds;
  const share = formatShare(event.weightOmitted, event.totals.weight);
  return `${bounds} Left out: ${counted(event.functionsOmitted, "lighter function")}, together ${share}.`;
}

/** @param {EventData} event */
export function hotSpotsSection(event) {
  const detail = detailPanel(event);
  /** @type {TreeTable<AnySpot>} */
  const table = new TreeTable({
    label: "Hot spots",
    columns: spotColumns(event),
    items: /** @type {AnySpot[]} */ (event.functions),
    childrenOf: (spot) => spot.children ?? [],
    textOf: (spot) => [spot.fullName, spot.name, spot.image, spot.text].join(" "),
    onSelect: detail.show,
  });
  const search = searchBox("Search hot spots  /", (query) => table.search(query));
  const content = el("div", "side-by-side", table.element, detail.element);
  return {
    element: section("hot-spots", "Hot spots", [search], content, el("p", "footnote", omissionNote(event))),

    /** Opens the hottest function down to its hottest instruction. Scrolling needs the page laid out. */
    start() {
      /** @type {AnySpot[]} */
      const path = event.functions.slice(0, 1);
      for (let inner = path[0]?.children?.[0]; inner; inner = inner.children?.[0]) path.push(inner);
      table.select(event.functions[0]?.code ? path : path.slice(0, 1));
      table.select(path.slice(0, 1));
    },

    /** @param {FunctionSpot} spot */
    choose(spot) {
      search.value = "";
      table.search("");
      table.select([spot], { focus: true });
    },
  };
}
