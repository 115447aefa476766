/** What the graph holds, how good its predictors are, and where to begin. */

/** @import { Info, Overview, Quality } from "openapi" */
/** @import { Visit } from "../main.js" */

import { get } from "../api.js";
import { drawing } from "../diagram.js";
import { fill, h } from "../dom.js";
import {
  badge,
  card,
  code,
  count,
  exampleCards,
  percent,
  queryLink,
  quiet,
  score,
  table,
  unfolding,
  untrained,
} from "../parts.js";
import { Region } from "../region.js";

const HIDDEN = {
  test: "The answers are from the test split, which no predictor has seen.",
  validation:
    "The answers were kept out of training, but served to tune it, so the figures are somewhat high.",
};

/** @param {Visit} visit */
export function overview({ main, signal, info }) {
  const measuring = async () => quality(await get("/api/predictors", undefined, signal));
  const reading = async () => {
    const schema = await get("/api/schema", undefined, signal);
    const predictors =
      info.default !== "facts" &&
      card("How good the predictions are", Region.loading(signal, "Measuring on held-out facts…", measuring));
    return [...beginnings(schema), predictors, ...contents(schema)];
  };
  const rest = new Region(signal, "stack roomy");
  rest.load("Reading the schema…", reading);
  fill(main, h("h1", {}, "Overview"), figures(info), info.default === "facts" && untrained(), rest.element);
}

/** @param {Info} info */
function figures({ entities, facts, relations, types, verdicts = {} }) {
  const judged = Object.values(verdicts).reduce((sum, each) => sum + each, 0);
  const numbers = {
    Entities: entities,
    Facts: facts,
    Relations: relations,
    Types: Object.keys(types).length,
    Verdicts: judged,
  };
  const tiles = Object.entries(numbers).map(([name, number]) =>
    h("div", { class: "card" }, h("dt", { class: "quiet" }, name), h("dd", {}, count(number))),
  );
  return h("dl", { class: "figures" }, tiles);
}

/** @param {Overview} schema */
function beginnings({ examples, diagram, relations }) {
  const part =
    diagram.links.length < relations.length
      ? `These are the ${diagram.links.length} commonest relations. `
      : "";
  return [
    examples.length > 0 &&
      h("section", { class: "stack" }, h("h2", {}, "Try a question"), exampleCards(examples)),
    relations.length > 0 &&
      card(
        "Schema",
        quiet(`${part}Click a type or a relation to list what it has.`),
        drawing(diagram, "The schema"),
      ),
  ];
}

/** @param {Overview} schema */
function contents({ relations, types, properties, definitions }) {
  /** @param {Overview["relations"]} shown */
  const ofRelations = (shown) =>
    table(
      ["Relation", "Mostly", "For example", "#Facts"],
      shown.map((each) => [
        queryLink(`?x, ?y : ${each.term}(?x, ?y)`, each.name),
        (each.head_type ?? each.tail_type) && `${each.head_type ?? "…"} → ${each.tail_type ?? "…"}`,
        each.example.join(" → "),
        count(each.facts),
      ]),
    );
  /** @param {Overview["types"]} shown */
  const ofTypes = (shown) =>
    table(
      ["Type", "#Entities"],
      shown.map((each) => [queryLink(`?x : ${each.term}(?x)`, each.name), count(each.entities)]),
    );
  /** @param {Overview["properties"]} shown */
  const ofProperties = (shown) =>
    table(
      ["Property", "Type", "Range", "#Values"],
      shown.map((each) => [code(each.term), each.type, each.range, count(each.values)]),
    );
  const halves = [
    types.length > 0 && card("Types", unfolding(types, 8, ofTypes)),
    properties.length > 0 && card("Properties", unfolding(properties, 8, ofProperties)),
  ];
  const saved = definitions.map((each) => [
    each.name,
    each.forbidden ? "constraint" : "definition",
    queryLink(each.query, code(each.query)),
  ]);
  return [
    relations.length > 0 && card("Relations", unfolding(relations, 10, ofRelations)),
    halves.some(Boolean) && h("div", { class: "split" }, halves),
    saved.length > 0 && card("Definitions", table(["Name", "Kind", "Query"], saved)),
  ];
}

/** @param {Quality} quality */
function quality({ predictors, facts, queries }) {
  /** @param {number | null} [share] */
  const shown = (share) => (share == null ? "not measured" : score(share, "", percent(share)));
  const rows = predictors.map((each) => [
    [each.name, each.saw_the_facts ? "* " : " ", each.default && badge("in use", "known")],
    each.members.length ? `${each.kind} of ${each.members.join(", ")}` : each.kind,
    shown(each.hits_at_1),
    shown(each.hits_at_10),
    each.mrr?.toFixed(3),
  ]);
  return [
    table(["Predictor", "Kind", "#Ranked first", "#In the top ten", "#MRR"], rows),
    queries > 0 &&
      quiet(
        `Each ranked the hidden answers of the same ${count(queries)} questions, each about an entity and a relation. `,
        HIDDEN[facts],
      ),
    predictors.some((each) => each.saw_the_facts) &&
      quiet(
        "* It has learned from some of those facts, so its figures are too high. ",
        code("reasoner bench links"),
        " measures a copy that has not.",
      ),
  ];
}
