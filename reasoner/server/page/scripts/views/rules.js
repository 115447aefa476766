/** The mined rules, and the instances of one of them. */

/** @import { Instance, RuleDetail, RuleList, operations } from "openapi" */
/** @import { Visit } from "../main.js" */

import { record } from "../address.js";
import { get } from "../api.js";
import { fill, h, markCurrent } from "../dom.js";
import {
  choice,
  code,
  count,
  counted,
  empty,
  entityLink,
  notice,
  percent,
  queryLink,
  quiet,
  reveal,
  score,
  table,
} from "../parts.js";
import { pause, Region } from "../region.js";

/** @typedef {NonNullable<operations["rules"]["parameters"]["query"]>} Filter */

const PAGE = 25;
/** @type {[NonNullable<Filter["sort"]>, string][]} */
const ORDERS = [
  ["merit", "most telling"],
  ["confidence", "confidence"],
  ["support", "support"],
  ["head_coverage", "coverage"],
  ["weight", "weight"],
];

/** @param {Visit} visit */
export async function rules({ main, parameters, signal, info }) {
  if (!info.rules.length) {
    return fill(
      main,
      h("h1", {}, "Rules"),
      notice("No rules have been mined yet. Run ", code("reasoner mine"), " and reload this page."),
    );
  }
  const { relations } = await get("/api/schema", undefined, signal);
  const [list, detail] = [new Region(signal, "card"), new Region(signal, "card aside")];
  const text = h("input", {
    type: "search",
    "aria-label": "Filter",
    placeholder: "Filter by any name in a rule",
    value: parameters.get("text"),
  });
  const relation = choice(
    "Concludes",
    [["", "any relation"], ...relations.map(({ id, name }) => pair(id, name))],
    parameters.get("relation"),
  );
  const least = choice(
    "Confidence",
    [["", "any"], ...[0.25, 0.5, 0.75, 0.9].map((each) => pair(each, `${percent(each)} or more`))],
    parameters.get("min_confidence"),
  );
  const order = choice("Sort by", ORDERS, parameters.get("sort"));
  const set = choice(
    "Set",
    info.rules.toReversed().map((each, place) => [place ? each : "", each]),
    parameters.get("use"),
  );
  let [offset, chosen] = [Number(parameters.get("offset")) || 0, parameters.get("rule")];

  /** @returns {Filter} */
  const filter = () => ({
    text: text.value,
    relation: relation.select.value,
    min_confidence: Number(least.select.value) || undefined,
    sort: ORDERS[order.select.selectedIndex]?.[0],
    use: set.select.value,
    offset: offset || undefined,
  });

  /**
   * @param {number} start
   * @param {number} delay
   */
  function turnTo(start, delay = 0) {
    offset = start;
    return list.load(delay ? "" : "Reading the rules…", async (signal) => {
      await pause(delay, signal);
      record({ ...filter(), rule: chosen }, "detail");
      return page(await get("/api/rules", { ...filter(), top: PAGE }, signal));
    });
  }

  /** @param {string} id */
  function inspect(id) {
    chosen = id;
    record({ ...filter(), rule: id }, "detail");
    return detail.load("Finding examples…", async (signal) =>
      instances(await get("/api/rule", { id, use: set.select.value }, signal)),
    );
  }

  /** @param {RuleList} found */
  function page({ rules, count: size, outdated }) {
    if (!rules.length) return empty("No rule passes this filter.");
    const element = table(
      ["Rule", "#Confidence", "#Support"],
      rules.map((each) => [
        h("button", { class: "plain" }, each.words),
        score(each.confidence, "", percent(each.confidence)),
        `${each.exact ? "" : "~"}${count(each.support)}`,
      ]),
    );
    const rows = [...element.querySelectorAll("tbody tr")];
    rules.forEach(({ id }, place) => {
      rows[place]?.classList.add("pick");
      rows[place]?.addEventListener(
        "click",
        () => (markCurrent(rows, rows[place]), inspect(id).then(() => reveal(detail.element))),
      );
    });
    markCurrent(rows, rows[rules.findIndex(({ id }) => id === chosen)]);
    /** @type {(label: string, start: number) => HTMLElement} */
    const step = (label, start) => {
      const click = () => turnTo(start).then(() => list.element.querySelector("button")?.focus());
      return h("button", { class: "small", disabled: start < 0 || start >= size, click }, label);
    };
    const range = quiet(
      `${count(offset + 1)} to ${count(offset + rules.length)} of ${counted(size, "rule")}`,
    );
    return [
      outdated &&
        quiet(
          "The facts have changed since these were counted. ",
          code("reasoner update"),
          " counts them again.",
        ),
      element,
      h(
        "div",
        { class: "row" },
        range,
        h("span", { class: "row badges last" }, step("Previous", offset - PAGE), step("Next", offset + PAGE)),
      ),
    ];
  }

  const controls = h(
    "div",
    { class: "row", input: () => turnTo(0, 150) },
    text,
    relation.element,
    least.element,
    order.element,
    info.rules.length > 1 && set.element,
  );
  fill(main, h("h1", {}, "Rules"), controls, h("div", { class: "split" }, list.element, detail.element));
  turnTo(offset);
  if (chosen) inspect(chosen);
  else detail.show(empty("Click a rule to see its examples, counter-examples and predictions."));
}

/** @type {(value: string | number, text: string) => [string, string]} */
const pair = (value, text) => [String(value), text];

/** @param {RuleDetail} rule */
function instances(rule) {
  /** @type {(title: string, meaning: string, facts: Instance[], kind: string) => HTMLElement} */
  const part = (title, meaning, facts, kind) => {
    const items = facts.map(({ head, relation, tail, score: truth }) =>
      h(
        "li",
        { class: "row" },
        h("span", {}, entityLink(head), ` ${relation.name} `, entityLink(tail)),
        kind && h("span", { class: "last" }, score(truth, kind)),
      ),
    );
    return h(
      "section",
      { class: "stack tight", "aria-label": title },
      h("h3", {}, `${title}: ${meaning}`),
      items.length ? h("ul", {}, items) : quiet("None were found."),
    );
  };
  return [
    h("h2", {}, rule.words),
    quiet(code(rule.rule)),
    h(
      "p",
      {},
      `Of its ${counted(rule.body_pairs, "conclusion")}, ${count(rule.support)} (${percent(rule.confidence)}) are stored. `,
      `They make up ${percent(rule.head_coverage)} of the facts that it could explain. `,
      queryLink(rule.query, "List its conclusions."),
    ),
    part("Examples", "conclusions that are stored", rule.examples, ""),
    part("Counter-examples", "not stored, least likely first", rule.counter_examples, "unlikely"),
    part("Predictions", "not stored, likeliest first", rule.predictions, "predicted"),
  ];
}
