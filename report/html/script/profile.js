// The page of `corr pmi`.
import { el, section } from "./dom.js";
import { flameSection } from "./flame.js";
import { counted, formatWeight } from "./format.js";
import { hotSpotsSection } from "./hot_spots.js";
import { notesPanel, pageHeader } from "./shell.js";
import { summaryCards } from "./summary.js";
import { timelineSection } from "./timeline.js";

/** @import { ProfilePage } from "./page.js" */

/** @param {ProfilePage} page */
function eventSwitcher(page) {
  const options = page.events.map(({ name, totals, unit }) =>
    el("option", {}, `${name} · ${formatWeight(totals.weight, unit)}`),
  );
  if (page.eventsOmitted > 0) {
    options.push(el("option", { disabled: "" }, `${counted(page.eventsOmitted, "more event")}: use --event`));
  }
  return el("select", { id: "event" }, ...options);
}

/**
 * @param {ProfilePage} page
 * @param {HTMLElement} textReport
 */
export function showProfile(page, textReport) {
  const main = el("main");
  const switcher = eventSwitcher(page);

  const show = () => {
    const event = page.events[switcher.selectedIndex];
    if (!event) return;
    const hotSpots = hotSpotsSection(event);
    const showsText = page.showsText && switcher.selectedIndex === 0;
    main.replaceChildren(
      summaryCards(event),
      notesPanel(page.notes, event.sentences),
      showsText ? section("requested", "The requested view", [], el("div", "panel", textReport)) : "",
      event.functions.length > 0 ? hotSpots.element : "",
      flameSection(event, hotSpots.choose),
      timelineSection(event),
    );
    hotSpots.start();
  };

  // The address keeps the event, so that a link opens on it.
  const linked = new URLSearchParams(location.hash.slice(1)).get("event");
  switcher.selectedIndex = Math.max(
    page.events.findIndex(({ name }) => name === linked),
    0,
  );
  switcher.addEventListener("change", () => {
    show();
    location.replace(`#${new URLSearchParams({ event: page.events[switcher.selectedIndex]?.name ?? "" })}`);
  });
  const tools = page.events.length > 1 && el("label", "switcher", "Event", switcher);
  document.body.replaceChildren(pageHeader(page, tools), main);
  show();
}
