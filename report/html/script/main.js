// Replaces the plain-text report, which is what a reader without scripts sees, with the full page.
import { showComparison } from "./comparison.js";
import { showProfile } from "./profile.js";

/** @import { Page } from "./page.js" */

/** @param {KeyboardEvent} event */
function focusSearchOnSlash(event) {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  document.querySelector("input")?.focus();
}

function main() {
  /** @type {Page} */
  const page = JSON.parse(document.getElementById("data")?.textContent ?? "");
  if (page.kind === "comparison") {
    showComparison(page);
  } else {
    showProfile(page, /** @type {HTMLElement} */ (document.getElementById("text-report")));
  }
  document.addEventListener("keydown", focusSearchOnSlash);
}

main();
