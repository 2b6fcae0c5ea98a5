// The flame graph, callers on top. Only boxes wide enough to see are drawn, so its size is bounded.
import { button, el, onKeys, reveal, searchBox, section } from "./dom.js";
import { counted, formatShare, formatWeight } from "./format.js";

/** @import { EventData, Flame, Frame, FunctionSpot } from "./page.js" */

/**
 * @typedef {object} FlameNode
 * @property {Frame} frame
 * @property {number} start
 * @property {number} total
 * @property {number} self
 * @property {number} depth
 * @property {FlameNode | undefined} parent
 * @property {FlameNode[]} children Heaviest first.
 */

const narrowestBox = 0.001;
const narrowestLabel = 0.02;

/**
 * Parents come before their children.
 * @param {Flame} flame
 */
function buildFlameNodes(flame) {
  /** @type {FlameNode[]} */
  const nodes = [];
  for (const [parentIndex, frameIndex, total, self] of flame.nodes) {
    const parent = nodes[parentIndex];
    const frame = /** @type {Frame} */ (flame.frames[frameIndex]);
    const elder = parent?.children.at(-1);
    const start = elder ? elder.start + elder.total : (parent?.start ?? 0);
    const node = { frame, start, total, self, depth: parent ? parent.depth + 1 : 0, parent, children: [] };
    parent?.children.push(node);
    nodes.push(node);
  }
  return nodes;
}

/**
 * A steady tint for each name, so that neighbours differ.
 * @param {string} name
 */
function tintOf(name) {
  let hash = 0;
  for (const letter of name) hash = (hash * 31 + letter.charCodeAt(0)) % 9973;
  return (hash % 8) / 7;
}

class FlameGraph {
  /** @type {Map<FlameNode, HTMLElement>} */
  #boxes = new Map();
  #canvas = el("div", "flame-canvas");
  #query = "";
  #nodes;
  #root;
  #zoomed;
  #current;
  #onPoint;

  /**
   * @param {Flame} flame
   * @param {(node: FlameNode) => void} onPoint
   */
  constructor(flame, onPoint) {
    this.#nodes = buildFlameNodes(flame);
    this.#root = this.#zoomed = this.#current = /** @type {FlameNode} */ (this.#nodes[0]);
    this.#onPoint = onPoint;
    const attributes = { class: "flame", tabindex: 0, role: "tree", "aria-label": "Flame graph" };
    this.element = el("div", attributes, this.#canvas);
    this.element.addEventListener("mouseleave", () => onPoint(this.#current));
    onKeys(this.element, {
      ArrowDown: () => this.#moveTo(this.#current.children[0]),
      ArrowUp: () => this.#moveTo(this.#current.parent),
      ArrowLeft: () => this.#moveSideways(-1),
      ArrowRight: () => this.#moveSideways(1),
      Enter: () => this.zoom(this.#current),
      Escape: () => this.zoom(),
    });
    this.zoom();
  }

  zoom(node = this.#root) {
    this.#zoomed = node;
    this.#draw();
    this.#moveTo(node);
  }

  /**
   * Marks the matching boxes and returns their weight, counting nested matches once.
   * @param {string} query In lower case.
   */
  search(query) {
    this.#query = query;
    this.#draw();
    const covered = new Set();
    let weight = 0;
    for (const node of this.#nodes) {
      const isInside = covered.has(node.parent);
      if (isInside || this.#matches(node)) covered.add(node);
      if (!isInside && covered.has(node)) weight += node.total;
    }
    return weight;
  }

  /** @param {FlameNode} node */
  #matches(node) {
    return node !== this.#root && node.frame.fullName.toLowerCase().includes(this.#query);
  }

  /** @param {FlameNode | undefined} node */
  #moveTo(node) {
    const box = node && this.#boxes.get(node);
    if (!node || !box) return;
    this.#boxes.get(this.#current)?.removeAttribute("id");
    this.#current = node;
    box.id = "flame-current";
    this.element.setAttribute("aria-activedescendant", box.id);
    reveal(this.element, box);
    this.#onPoint(node);
  }

  /** @param {number} direction */
  #moveSideways(direction) {
    const row = [...this.#boxes.keys()].filter((node) => node.depth === this.#current.depth);
    row.sort((a, b) => a.start - b.start);
    this.#moveTo(row[row.indexOf(this.#current) + direction]);
  }

  /** @param {FlameNode} node */
  #addBox(node) {
    const { frame, depth } = node;
    const isAncestor = depth < this.#zoomed.depth;
    const left = isAncestor ? 0 : (node.start - this.#zoomed.start) / this.#zoomed.total;
    const width = isAncestor ? 1 : node.total / this.#zoomed.total;
    const style = `left:${left * 100}%;width:${width * 100}%;--depth:${depth};--tint:${tintOf(frame.name)}`;
    const attributes = { class: frame.kind, role: "treeitem", "aria-level": depth + 1, style };
    const box = el("div", { ...attributes, "aria-label": frame.name }, width > narrowestLabel && frame.name);
    box.classList.toggle("inlined", frame.inlined);
    box.classList.toggle("faded", this.#query ? !this.#matches(node) : isAncestor);
    box.addEventListener("click", () => this.zoom(node));
    box.addEventListener("mouseenter", () => this.#onPoint(node));
    this.#boxes.set(node, box);
  }

  #draw() {
    this.#boxes.clear();
    for (let node = this.#zoomed.parent; node; node = node.parent) this.#addBox(node);
    const visible = [this.#zoomed];
    for (const node of visible) {
      this.#addBox(node);
      visible.push(...node.children.filter((child) => child.total >= this.#zoomed.total * narrowestBox));
    }
    this.#canvas.style.setProperty("--depth", String((visible.at(-1)?.depth ?? 0) + 1));
    // Slivers can be far deeper than anything readable, so they scroll rather than stretch the page.
    const deepestLabel = visible.findLast((node) => node.total > this.#zoomed.total * narrowestLabel);
    this.element.style.setProperty("--rows", String((deepestLabel?.depth ?? 0) + 4));
    this.#canvas.replaceChildren(...this.#boxes.values());
    this.#boxes.get(this.#current)?.setAttribute("id", "flame-current");
  }
}

/** @param {Flame} flame */
function flameFootnote(flame) {
  const help = "Click or Enter zooms, arrows move, Esc resets. Inlined calls are in italics.";
  return flame.omitted > 0 ? `${help} Left out: the ${counted(flame.omitted, "lightest call path")}.` : help;
}

/**
 * @param {EventData} event
 * @param {(spot: FunctionSpot) => void} showHotSpot
 */
export function flameSection(event, showHotSpot) {
  const { flame, unit } = event;
  if (!flame) {
    const why = "These samples have no call stacks. corr record and perf record -g collect them.";
    return section("flame-graph", "Flame graph", [], el("p", "panel empty", why));
  }
  const total = event.totals.weight;
  const readout = el("div", "readout");
  const graph = new FlameGraph(flame, ({ frame, total: inside, self }) => {
    const spot = event.functions.find(
      ({ fullName, image }) => fullName === frame.fullName && image === frame.image,
    );
    const figures = `${formatShare(inside, total)} (${formatWeight(inside, unit)}), self ${formatShare(self, total)}`;
    readout.replaceChildren(
      el("b", "clipped", frame.fullName),
      el("span", "muted", frame.inlined ? `inlined, ${frame.image}` : frame.image),
      el("span", {}, figures),
      spot ? button("Show in hot spots", () => showHotSpot(spot)) : "",
    );
  });

  const matched = el("span", { class: "muted", role: "status" });
  const search = searchBox("Highlight functions", (query) => {
    const weight = graph.search(query);
    matched.textContent = query ? `${formatShare(weight, total)} matched` : "";
  });
  const kinds = ["program", "library", "kernel", "unknown"].filter((kind) =>
    flame.frames.slice(1).some((frame) => frame.kind === kind),
  );
  const legend = el("p", "legend", ...kinds.map((kind) => el("span", {}, el("i", kind), kind)));
  return section(
    "flame-graph",
    "Flame graph",
    [legend, matched, search, button("Reset zoom", () => graph.zoom())],
    el("div", "panel", readout, graph.element),
    el("p", "footnote", flameFootnote(flame)),
  );
}
