// Numbers as text, the same in every locale.

/** @import { Unit } from "./page.js" */

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} value */
export function withCommas(value) {
  return wholeNumbers.format(value);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} value */
function threeDigits(value) {
  return value.toFixed(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

/** @param {number} nanoseconds */
export function formatDuration(nanoseconds) {
  if (nanoseconds >= 999.5e6) return `${threeDigits(nanoseconds / 1e9)} s`;
  if (nanoseconds >= 999.5e3) return `${threeDigits(nanoseconds / 1e6)} ms`;
  if (nanoseconds >= 999.5) return `${threeDigits(nanoseconds / 1e3)} µs`;
  return `${Math.round(nanoseconds)} ns`;
}

/**
 * @param {number} weight
 * @param {Unit} unit
 */
export function formatWeight(weight, unit) {
  if (unit === "ns") return formatDuration(weight);
  if (weight >= 999.5e9) return `${threeDigits(weight / 1e12)} T`;
  if (weight >= 999.5e6) return `${threeDigits(weight / 1e9)} G`;
  if (weight >= 1e6) return `${threeDigits(weight / 1e6)} M`;
  return withCommas(weight);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  const percent = whole > 0 ? Math.min(part / whole, 1) * 100 : 0;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/** @param {string} path */
export function fileNameOf(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}
