// How long a million-sample report takes to open, against speedscope opening its folded stacks.
// Run from the project root: node bench/html/open_time.mjs. CORR names another build of corr.
import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { largeRecording } from "../../tests/web/large_recording.js";
import { launchChromium, openInSpeedscope } from "../../tests/web/launch.js";
import { corr, scratchPath } from "../../tests/web/support.js";

const repeats = 5;
const input = largeRecording({
  samples: 1_000_000,
  stacks: 100_000,
  functions: 20_000,
  threads: 32,
  depth: 30,
});
const [report, peer] = [scratchPath("big.html"), scratchPath("big.folded")];

/** @param {number[]} times */
const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1] ?? 0;

/**
 * The median time of an action, in seconds.
 * @param {() => unknown} action
 */
async function seconds(action, runs = repeats) {
  const times = [];
  while (times.length < runs) {
    const start = performance.now();
    await action();
    times.push((performance.now() - start) / 1000);
  }
  return median(times);
}

/** @param {string} path */
const megabytes = (path) => `${(statSync(path).size / 1e6).toFixed(1)} MB`;

const writing = await seconds(() => corr(["pmi", input, "-o", report]), 3);
console.log(`writing the page: ${writing.toFixed(2)} s, ${megabytes(report)} from ${megabytes(input)}`);

const browser = await launchChromium();
/** @type {number[]} */
const shown = [];
const opening = await seconds(async () => {
  const page = await browser.newPage({ offline: true });
  await page.goto(pathToFileURL(report).href);
  await page.locator("#spots tbody tr").first().waitFor();
  // The page's own clock starts when the browser is given its address.
  const sinceNavigation = await page.evaluate(
    () => new Promise((painted) => requestAnimationFrame(() => setTimeout(() => painted(performance.now())))),
  );
  shown.push(sinceNavigation / 1000);
  await page.close();
});
console.log(`from its address to the painted table: ${median(shown).toFixed(2)} s`);
console.log(`with starting and closing a tab in a fresh profile: ${opening.toFixed(2)} s`);

const tab = await browser.newPage({ offline: true });
await tab.goto(pathToFileURL(report).href);
const selecting = await seconds(() =>
  tab.evaluate(() => {
    /** @type {HTMLElement | null} */ (document.querySelector(".lane-cores button"))?.click();
    /** @type {HTMLElement | null} */ (document.querySelector(".lane-all button"))?.click();
    return new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  }),
);
await tab.close();
console.log(`selecting half of it, and clearing that: ${selecting.toFixed(2)} s`);

corr(["export", "--format", "folded", input, "-o", peer]);
const peerOpening = await seconds(async () => (await openInSpeedscope(browser, peer)).close(), 1);
console.log(
  `speedscope, ${megabytes(peer)}: ${peerOpening.toFixed(2)} s, ${(peerOpening / opening).toFixed(1)} times as long`,
);
await browser.close();
