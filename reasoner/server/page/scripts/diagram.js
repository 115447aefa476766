/** Drawing a graph that the server has laid out. */

/** @import { Diagram, Link, Node } from "openapi" */

import { link } from "./address.js";
import { h, svg } from "./dom.js";
import { classOf } from "./parts.js";

const NODE_HEIGHT = 28;
const LABEL_HEIGHT = 17;
const SMALLEST = 0.7; // Below this scale, a drawing scrolls.
const MEANINGS = new Map([
  ["a rule's path", "uncertain"],
  ["negated", "must not hold"],
  ["doubted", "stored, but doubted"],
]);

/**
 * @param {Diagram} diagram
 * @param {string} description
 * @param {{ legend?: boolean, expand?: (entity: string) => void }} options With `expand`, a click on an
 *   entity first expands it, and only then opens it.
 */
export function drawing({ nodes, links, width, height }, description, { legend = false, expand } = {}) {
  const picture = svg(
    "svg",
    {
      class: legend ? "diagram" : "diagram plain",
      viewBox: `0 0 ${width} ${height}`,
      role: "group",
      "aria-label": description,
    },
    links.map((each) => lines(each, nodes)),
    nodes.map((each) => box(each, "node", NODE_HEIGHT, expand)),
    links.map((each) => box(each, "label", LABEL_HEIGHT)),
  );
  Object.assign(picture.style, {
    maxWidth: `${width * (legend ? 1.1 : 1)}px`,
    minWidth: `${width * SMALLEST}px`,
  });
  const frame = h("div", { class: "scroll" }, picture);
  requestAnimationFrame(
    () => (frame.scrollLeft = ((nodes[0]?.x ?? 0) / width) * frame.scrollWidth - frame.clientWidth / 2),
  );
  const kinds = [...new Set(links.map((each) => each.kind))];
  return h(
    "figure",
    { class: "stack" },
    frame,
    legend && h("figcaption", { class: "legend row quiet" }, kinds.map(key)),
  );
}

/** @param {string} kind */
function key(kind) {
  const sample = svg(
    "svg",
    { class: classOf(kind), width: 26, height: 8 },
    svg("line", { x2: 26, y1: 4, y2: 4 }),
  );
  return h("span", {}, sample, MEANINGS.get(kind) ?? kind);
}

/**
 * @param {Node | Link} item
 * @param {string} role
 * @param {number} height
 * @param {(entity: string) => void} [expand]
 */
function box(item, role, height, expand) {
  const entity = "entity" in item ? item.entity : null;
  const href = entity ? link("entity", { name: entity }) : item.query && link("ask", { q: item.query });
  /** @param {MouseEvent} event */
  const click = (event) => {
    if (!expand || !entity || item.kind !== "entity" || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    expand(entity);
  };
  return svg(
    href ? "a" : "g",
    { class: `${role} ${classOf(item.kind)}`, href, "aria-label": item.name, "data-entity": entity, click },
    svg("title", {}, item.name),
    svg("rect", {
      x: item.x - item.width / 2,
      y: item.y - height / 2,
      width: item.width,
      height,
      rx: height / 2,
    }),
    svg("text", { x: item.x, y: item.y }, item.text),
  );
}

/**
 * @param {Link} label
 * @param {Node[]} nodes
 */
function lines(label, nodes) {
  /** @param {number[]} places */
  const ends = (places) => places.flatMap((place) => nodes[place] ?? []);
  // The two lines of a loop leave the node side by side.
  const apart = label.sources.some((each) => label.targets.includes(each)) ? 12 : 0;
  const tails = ends(label.sources).map(({ x, y }) =>
    svg("line", { x1: x - apart, y1: y + apart / 2, x2: label.x - apart, y2: label.y + apart / 2 }),
  );
  const arrows = ends(label.targets).flatMap((node) => {
    const [dx, dy] = [label.x - node.x, label.y - node.y];
    const share = Math.min((node.width / 2 + 1) / Math.abs(dx), (NODE_HEIGHT / 2 + 1) / Math.abs(dy));
    const [x, y] = [
      node.x + dx * share + (Math.abs(dy) * share > 14 ? apart : 0),
      node.y + dy * share - (Math.abs(dy) * share > 14 ? 0 : apart / 2),
    ];
    const turn = `translate(${x} ${y}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
    return [
      svg("line", { x1: 6, x2: Math.hypot(dx, dy) * (1 - share), transform: turn }),
      svg("polygon", { points: "0,0 8,-3.5 8,3.5", transform: turn }),
    ];
  });
  return svg("g", { class: `link ${classOf(label.kind)}` }, tails, arrows);
}
