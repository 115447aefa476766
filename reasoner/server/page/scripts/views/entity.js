/** Finding an entity; and its properties, its neighbourhood and its likeliest missing facts. */

/** @import { Entity, Found, Neighbour, Neighbours } from "openapi" */
/** @import { Visit } from "../main.js" */

import { link, record } from "../address.js";
import { get } from "../api.js";
import { drawing } from "../diagram.js";
import { fill, h } from "../dom.js";
import {
  badge,
  card,
  count,
  counted,
  empty,
  entityLink,
  failure,
  queryLink,
  quiet,
  table,
  truthText,
  unfolding,
  untrained,
  valueText,
} from "../parts.js";
import { pause, Region } from "../region.js";
import { readOnly, Reviewer } from "../reviewer.js";

const MOST_EXPANDED = 6;
const PAGE = 100;
const MOST_LISTED = 1000;

/** @param {Visit} visit */
export async function entity(visit) {
  const name = visit.parameters.get("name");
  return name ? profile(name, visit) : search(visit);
}

/** @param {Visit} visit */
function search({ main, parameters, signal }) {
  const results = new Region(signal, "card");
  /** @type {(delay: number) => Promise<void>} */
  const look = (delay) =>
    results.load(delay ? "" : "Searching…", async (signal) => {
      await pause(delay, signal);
      record({ text: input.value }, "detail");
      return matches(await get("/api/entities", { text: input.value, top: 30 }, signal), input.value.trim());
    });
  const input = h("input", {
    type: "search",
    "aria-label": "Name",
    placeholder: "Search by name",
    value: parameters.get("text"),
    input: () => look(120),
  });
  /** @param {SubmitEvent} event */
  const submit = (event) => (
    event.preventDefault(),
    look(1).then(() => results.element.querySelector("a")?.click())
  );
  fill(
    main,
    h("h1", {}, "Entities"),
    h("form", { class: "row", role: "search", submit }, input),
    results.element,
  );
  input.focus();
  look(0);
}

/**
 * @param {Found} found
 * @param {string} text
 */
function matches({ entities, by }, text) {
  if (!entities.length) return empty("No entity has such a name.");
  const rows = entities.map((each) => [
    entityLink(each),
    types(each, 3),
    each.id !== each.name && quiet(each.id),
    count(each.facts),
  ]);
  return [
    !text && quiet("These have the most facts."),
    by !== "name" && quiet(`No name holds that text. These are the nearest in ${by}.`),
    table(["Name", "Types", "Identifier", "#Facts"], rows),
  ];
}

/**
 * @param {Entity} entity
 * @param {number} most
 */
function types(entity, most) {
  const rest = entity.types.length - most;
  return h(
    "span",
    { class: "row badges" },
    entity.types.slice(0, most).map((each) => badge(each)),
    rest > 0 && quiet(`and ${rest} more`),
  );
}

/**
 * @param {string} name
 * @param {Visit} visit
 */
async function profile(name, visit) {
  const { main, signal, info } = visit;
  const own = await get("/api/entity", { name }, signal);
  const properties = Object.entries(own.properties).flatMap(([key, value]) => [
    h("dt", {}, key),
    h("dd", {}, valueText(value)),
  ]);
  /** @param {Neighbours[]} shown */
  const groups = (shown) => shown.map((each) => group(own, each, signal));
  document.title = `${own.name} · reasoner`;
  fill(
    main,
    h(
      "div",
      { class: "stack tight" },
      h(
        "div",
        { class: "row" },
        h("h1", {}, own.name),
        types(own, 6),
        h("a", { class: "last", href: link("entity") }, "Find another"),
      ),
      quiet(`${own.id} · ${counted(own.facts, "fact")}`),
    ),
    own.facts > 0 && neighbourhood(own, visit),
    h(
      "div",
      { class: "split" },
      card("Facts", own.facts ? unfolding(own.relations, 7, groups) : empty("It has no facts.")),
      card(
        "Properties",
        properties.length ? h("dl", { class: "pairs" }, properties) : empty("It has no properties."),
      ),
    ),
    h(
      "section",
      { class: "stack" },
      h("h2", {}, "Likeliest missing facts"),
      info.default === "facts" ? untrained() : missing(own, visit),
    ),
  );
}

/**
 * @param {Entity} own
 * @param {Visit} visit
 */
function neighbourhood(own, { parameters, signal }) {
  const region = new Region(signal);
  /** @param {string[]} expand */
  const draw = (expand) =>
    region.load(region.element.hasChildNodes() ? "" : "Drawing…", async (signal) => {
      const diagram = await get("/api/entity/neighbourhood", { name: own.id, expand }, signal);
      const collapse =
        expand.length > 0 && h("button", { class: "small", click: () => change([]) }, "Collapse");
      return [
        drawing(diagram, `The neighbourhood of ${own.name}`, {
          expand: (other) => change([...expand, other]),
        }),
        collapse,
      ];
    });
  /** @param {string[]} expand */
  const change = async (expand) => {
    record({ name: own.id, expand: expand.slice(-MOST_EXPANDED) }, "step");
    await draw(expand.slice(-MOST_EXPANDED));
    const nodes = [...region.element.querySelectorAll("a")];
    nodes.find((each) => each.dataset.entity === (expand.at(-1) ?? own.id))?.focus();
  };
  draw(parameters.getAll("expand"));
  return card(
    "Neighbourhood",
    quiet("Click a neighbour to expand it, and again to open it. Those with the most facts are drawn."),
    region.element,
  );
}

/**
 * @param {Entity} own
 * @param {Neighbours} first
 * @param {AbortSignal} signal
 */
function group(own, { relation, direction, count: size, query, neighbours }, signal) {
  const list = h("ul", { class: "names" }, neighbours.map(neighbour));
  const more = h(
    "button",
    {
      class: "small",
      hidden: size <= neighbours.length,
      click: () => extend().catch((error) => list.after(failure(error))),
    },
    "Show more",
  );
  async function extend() {
    const offset = list.children.length;
    const next = await get(
      "/api/entity/facts",
      { name: own.id, relation: relation.id, direction, offset, top: PAGE },
      signal,
    );
    if (list.children.length === offset) list.append(...next.neighbours.map(neighbour));
    more.hidden = list.children.length >= Math.min(next.count, MOST_LISTED);
  }
  const title =
    direction === "out" ? `${own.name} → ${relation.name} → …` : `… → ${relation.name} → ${own.name}`;
  return h(
    "div",
    { class: "stack tight" },
    h("h3", {}, title, " ", queryLink(query, `(${count(size)})`)),
    list,
    more,
  );
}

/** @param {Neighbour} other */
function neighbour(other) {
  const edges = other.properties.map((edge) =>
    Object.entries(edge)
      .map(([key, value]) => `${key}: ${valueText(value)}`)
      .join(", "),
  );
  const details = [
    ...(other.confidence < 1 ? [`confidence ${truthText(other.confidence)}`] : []),
    ...edges,
  ].join("; ");
  return h("li", {}, entityLink(other), details && h("span", { class: "quiet" }, ` ${valueText(details)}`));
}

/**
 * @param {Entity} own
 * @param {Visit} visit
 */
function missing(own, { signal, status }) {
  return Region.loading(signal, "Predicting…", async (signal) => {
    const { cases, notes } = await get(
      "/api/review/predictions",
      { entity: own.id, top: 10, timeout: 15 },
      signal,
    );
    if (!cases.length) return empty("Nothing is predicted for it.");
    const reviewer = new Reviewer(cases, status.allow_writes);
    reviewer.element.addEventListener("keydown", (event) => reviewer.press(event));
    return [reviewer.element, ...notes.map((each) => quiet(each)), !status.allow_writes && readOnly()];
  });
}
