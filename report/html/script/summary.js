// The cards at the top of a profile: how much, where, how it was attributed and how sure that is.
import { el, stretch } from "./dom.js";
import { counted, formatShare, formatWeight, withCommas } from "./format.js";
import { card } from "./shell.js";

/** @import { EventData } from "./page.js" */

/** @param {EventData} event */
function totalCard(event) {
  const { weight, samples } = event.totals;
  const natives = event.native.join(" + ");
  const parts = [event.unit === "events" && weight >= 1e6 && counted(weight, "event")];
  if (!event.traced) parts.push(counted(samples, "sample"));
  return card(
    event.name,
    formatWeight(weight, event.unit),
    el("p", {}, parts.filter(Boolean).join(" in ")),
    natives !== event.name && el("p", "muted", natives),
  );
}

/** @param {EventData} event */
function hottestCard(event) {
  const [hottest] = event.functions;
  if (!hottest) return card("Hottest", "Unknown", el("p", {}, "No sample has a PC."));
  const [inner] = hottest.children ?? [];
  const share = formatShare(hottest.weight, event.totals.weight);
  return card(
    `Hottest code · ${share}`,
    el("span", { title: hottest.fullName }, hottest.name),
    inner && el("p", {}, `${formatShare(inner.weight, event.totals.weight)} at ${inner.name}`),
    inner?.text && el("p", "code clipped", inner.text),
  );
}

/** @param {EventData} event */
function attributionCard({ totals }) {
  const bar = el("div", "split");
  const legend = el("p", "legend");
  let before = 0;
  for (const kind of /** @type {const} */ (["direct", "joined", "unattributed"])) {
    bar.append(stretch(kind, before / totals.samples, (before + totals[kind]) / totals.samples));
    legend.append(el("span", {}, el("i", kind), `${withCommas(totals[kind])} ${kind}`));
    before += totals[kind];
  }
  const located = formatShare(totals.direct + totals.joined, totals.samples);
  return card("Attribution", `${located} located`, totals.samples > 0 && bar, legend);
}

/** @param {EventData} event */
function confidenceCard({ confidence }) {
  const filled = ["low", "medium", "high"].indexOf(confidence.level) + 1;
  const pips = [0, 1, 2].map((pip) => el("i", pip < filled ? "on" : ""));
  const meter = el("span", { class: "pips", role: "img", "aria-label": confidence.level }, ...pips);
  return card("Confidence", el("span", {}, meter, confidence.title), el("p", {}, confidence.detail));
}

/** @param {EventData} event */
export function summaryCards(event) {
  return el(
    "div",
    "cards",
    totalCard(event),
    hottestCard(event),
    attributionCard(event),
    confidenceCard(event),
  );
}
