// A function's source and disassembly with heat. Choosing a row in one marks its counterparts in the other.
import { el, onKeys, reveal } from "./dom.js";
import { counted, fileNameOf, formatShare } from "./format.js";

/** @import { Child } from "./dom.js" */
/** @import { Code, Instruction } from "./page.js" */

/** @typedef {{path?: string, line?: number, offset?: string}} CodePlace */
/** @typedef {CodePlace & {weight: number, element: HTMLElement}} CodeRow */

const skidHelp = "A guess: samples land after the instruction that caused them. No count has been moved.";

class CodePane {
  /** @type {CodeRow[]} */
  rows = [];
  #current = -1;
  #total;
  #onChoose;

  /**
   * @param {string} label
   * @param {number} total
   * @param {(place: CodePlace) => void} onChoose
   */
  constructor(label, total, onChoose) {
    this.#total = total;
    this.#onChoose = onChoose;
    this.list = el("div", { class: "listing", tabindex: 0, role: "group", "aria-label": label });
    /** @param {number} distance */
    const step = (distance) => {
      const row = this.rows[this.#current + distance];
      if (row) onChoose(row);
    };
    onKeys(this.list, { ArrowDown: () => step(1), ArrowUp: () => step(-1) });
  }

  /**
   * @param {CodePlace} place
   * @param {number} weight
   * @param {...Child} cells
   */
  add(place, weight, ...cells) {
    const share = el("span", "share", weight > 0 && formatShare(weight, this.#total));
    const element = el("div", "row", share, ...cells);
    element.addEventListener("click", () => this.#onChoose(place));
    this.rows.push({ ...place, weight, element });
    this.list.append(element);
  }

  /** The square root keeps a line with a tenth of the hottest one's weight visibly warm. */
  paintHeat() {
    const hottest = this.rows.reduce((most, row) => Math.max(most, row.weight), 0);
    for (const { weight, element } of this.rows) {
      if (weight > 0) element.style.setProperty("--heat", Math.sqrt(weight / hottest).toFixed(3));
    }
  }

  /**
   * Marks the matching rows, and scrolls to the heaviest.
   * @param {(row: CodeRow) => boolean} matches
   */
  mark(matches) {
    /** @type {CodeRow | undefined} */
    let best;
    for (const row of this.rows) {
      const isMarked = row.element.classList.toggle("marked", matches(row));
      if (isMarked && (!best || row.weight > best.weight)) best = row;
    }
    if (!best) return;
    this.#current = this.rows.indexOf(best);
    reveal(this.list, best.element);
  }
}

/**
 * @param {CodePane} pane
 * @param {Code} code
 */
function fillSource(pane, code) {
  for (const { path, lines } of code.files) {
    if (lines.length > 0)
      pane.list.append(el("div", { class: "divider file", title: path }, fileNameOf(path)));
    let previous = 0;
    for (const [line, text, weight] of lines) {
      if (previous > 0 && line > previous + 1) pane.list.append(el("div", "divider", "⋯"));
      pane.add({ path, line }, weight, el("span", "place", String(line)), el("span", "text", text));
      previous = line;
    }
  }
}

/** @param {Instruction} instruction */
function instructionText({ text, offset, target, callee }) {
  const [mnemonic = "", ...operands] = text.split(/\s+/);
  return el(
    "span",
    "text",
    el("b", {}, mnemonic.padEnd(7)),
    ` ${operands.join(" ")}`,
    target && el("span", "muted", BigInt(target) <= BigInt(offset) ? " ↑" : " ↓"),
    callee && el("span", "muted", ` <${callee}>`),
  );
}

/**
 * @param {CodePane} pane
 * @param {Code} code
 * @param {number} total
 */
function fillInstructions(pane, code, total) {
  const smallestHint = code.instructions.reduce((sum, { weight }) => sum + weight, 0) / 20;
  let previous = "";
  for (const instruction of code.instructions) {
    const { offset, line, weight, skipped, caused = 0 } = instruction;
    const path = code.files[instruction.file ?? -1]?.path;
    const origin = path && line ? `${fileNameOf(path)}:${line}` : "";
    if (skipped) pane.list.append(el("div", "divider", `⋯ ${counted(skipped, "instruction")} left out`));
    const hint =
      caused > smallestHint &&
      el("span", { class: "hint", title: skidHelp }, `likely cause of ${formatShare(caused, total)}`);
    const cells = [el("span", "place", offset), instructionText(instruction), hint];
    pane.add({ path, line, offset }, weight, ...cells, origin !== previous && el("span", "origin", origin));
    previous = origin;
  }
}

/**
 * @param {Code} code
 * @param {number} total The weight that shares are of.
 */
export function codeView(code, total) {
  /** @param {CodePlace} place */
  const show = ({ path, line, offset }) => {
    /** @param {CodeRow} row */
    const isOnLine = (row) => Boolean(line) && row.line === line && row.path === path;
    source.mark(isOnLine);
    machine.mark(offset ? (row) => row.offset === offset : isOnLine);
  };
  const source = new CodePane("Source", total, show);
  const machine = new CodePane("Disassembly", total, show);
  fillSource(source, code);
  fillInstructions(machine, code, total);

  const element = el("div", "code-view");
  for (const pane of [source, machine]) {
    pane.paintHeat();
    if (pane.rows.length > 0) element.append(el("h4", {}, pane.list.ariaLabel), pane.list);
  }
  element.append(...code.notes.map((note) => el("p", "aside", note)));
  return { element, show };
}
