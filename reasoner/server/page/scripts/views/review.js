/** Predictions, doubted facts and violations to give verdicts on, and the verdicts that stand. */

/** @import { Case, WordedVerdict } from "openapi" */
/** @import { Content } from "../dom.js" */
/** @import { Visit } from "../main.js" */

import { link } from "../address.js";
import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import {
  badge,
  choice,
  code,
  count,
  empty,
  failure,
  notice,
  percent,
  quiet,
  table,
  untrained,
} from "../parts.js";
import { pause, Region } from "../region.js";
import { readOnly, Reviewer } from "../reviewer.js";

/** @typedef {(visit: Visit, region: Region) => Promise<Content>} Tab */

/** @type {{ name: string, title: string, doing: string, show: Tab }[]} */
const TABS = [
  { name: "", title: "Predictions", doing: "Looking for the likeliest missing facts…", show: predictions },
  { name: "doubts", title: "Doubted facts", doing: "Loading…", show: doubts },
  { name: "violations", title: "Violations", doing: "Checking the constraints…", show: violations },
  { name: "verdicts", title: "Verdicts", doing: "Loading…", show: verdicts },
];

/** @param {Visit} visit */
export function review(visit) {
  const { main, parameters, signal, status } = visit;
  const current = TABS.find(({ name }) => name === parameters.get("tab")) ?? TABS[0];
  const tabs = TABS.map((each) =>
    h(
      "a",
      { href: link("review", { tab: each.name }), "aria-current": each === current && "true" },
      each.title,
    ),
  );
  const region = new Region(signal);
  fill(
    main,
    h("h1", {}, "Review"),
    h("nav", { "aria-label": "What to review" }, tabs),
    !status.allow_writes && readOnly(),
    region.element,
  );
  if (current) region.load(current.doing, () => current.show(visit, region));
}

/**
 * @param {Case[]} cases
 * @param {string} otherwise
 * @param {Visit} visit
 */
function listed(cases, otherwise, { status, signal }) {
  if (!cases.length) return empty(otherwise);
  const reviewer = new Reviewer(cases, status.allow_writes);
  addEventListener("keydown", (event) => reviewer.press(event), { signal });
  return reviewer.element;
}

/**
 * A button that loads a tab again.
 * @param {string} label
 * @param {Tab} tab
 * @param {Visit} visit
 * @param {Region} region
 */
function again(label, tab, visit, region) {
  const doing = TABS.find(({ show }) => show === tab)?.doing ?? "";
  return h("button", { class: "last", click: () => region.load(doing, () => tab(visit, region)) }, label);
}

/** @type {Tab} */
async function predictions(visit, region) {
  const { parameters, signal, info } = visit;
  if (info.default === "facts") return untrained();
  const { relations } = await get("/api/schema", undefined, signal);
  const { cases, notes } = await get(
    "/api/review/predictions",
    { relation: parameters.get("relation"), top: 25, timeout: 15 },
    signal,
  );
  /** @type {[string, string][]} */
  const options = relations.map(({ id, name }) => [id, name]);
  const { select, element } = choice("Relation", [["", "any"], ...options], parameters.get("relation"));
  select.addEventListener("change", () => (location.hash = link("review", { relation: select.value })));
  return [
    h("div", { class: "row" }, element, again("Find the next ones", predictions, visit, region)),
    listed(cases, "Nothing is predicted.", visit),
    ...notes.map((each) => quiet(each)),
  ];
}

/** @type {Tab} */
async function doubts(visit, region) {
  let state = await get("/api/review/doubts", undefined, visit.signal);
  const [bar, words] = [h("progress", { "aria-label": "Progress" }), quiet()];
  if (state.status === "running")
    fill(
      region.element,
      h("div", { class: "card" }, h("h2", {}, "Judging each stored fact by the others"), bar, words),
    );
  while (state.status === "running") {
    bar.value = state.progress;
    fill(words, `${percent(state.progress)} is done. You may leave this page and come back.`);
    await pause(500, visit.signal);
    state = await get("/api/review/doubts", undefined, visit.signal);
  }
  const click = () =>
    region.load("Starting…", () => post("/api/review/doubts", {}).then(() => doubts(visit, region)));
  if (state.status === "done") {
    const advice = quiet(
      "The rest of the graph supports these least. Accept one that is right, and reject one that is wrong.",
    );
    return [
      h("div", { class: "row" }, advice, h("button", { class: "last", click }, "Search again")),
      listed(state.cases, "No doubted fact is left to review.", visit),
    ];
  }
  return h(
    "div",
    { class: "card" },
    h("h2", {}, "Find stored facts that may be wrong"),
    h(
      "p",
      {},
      "Each fact is judged by predictors that are trained without it. That takes up to about two minutes, and changes nothing.",
    ),
    state.problem && failure(state.problem),
    h("button", { class: "primary", click }, "Start the search"),
  );
}

/** @type {Tab} */
async function violations(visit, region) {
  const { cases, notes } = await get("/api/review/violations", undefined, visit.signal);
  if (!cases.length && !notes.length) {
    return notice(
      "There are no constraints to check. ",
      code("reasoner check --suggest"),
      " proposes some, and ",
      code("reasoner define --forbid"),
      " saves one.",
    );
  }
  return [
    h(
      "div",
      { class: "row" },
      quiet("To mend a violation, reject the fact that is wrong, or accept one that is missing."),
      again("Check again", violations, visit, region),
    ),
    listed(cases, "No violation was found.", visit),
    ...notes.map((each) => quiet(each)),
  ];
}

/** @type {Tab} */
async function verdicts(visit, region) {
  const found = await get("/api/verdicts", { top: 200 }, visit.signal);
  if (!found.count) return empty("No fact has been accepted or rejected yet.");
  /** @param {WordedVerdict} given */
  const undo = ({ head, relation, tail, verdict }) =>
    region.load("", () =>
      post("/api/verdicts", { head, relation, tail, verdict, undo: true }).then(() =>
        verdicts(visit, region),
      ),
    );
  const rows = found.verdicts.map((each) => [
    each.words,
    badge(each.verdict, each.verdict),
    new Date(each.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
    h("button", { class: "small", disabled: !visit.status.allow_writes, click: () => undo(each) }, "Undo"),
  ]);
  const rest =
    found.count > rows.length &&
    quiet(`These are the newest of ${count(found.count)}. `, code("reasoner verdicts"), " lists them all.");
  return h("div", { class: "card" }, table(["Fact", "Verdict", "When", "#"], rows), rest);
}
