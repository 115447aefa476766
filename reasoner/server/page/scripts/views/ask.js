/** A query, its answers, and the proof of one of them. */

/** @import { Answers, Explain, Question } from "openapi" */
/** @import { Visit } from "../main.js" */

import { record } from "../address.js";
import { answerTable } from "../answers.js";
import { get, post, Refusal, send } from "../api.js";
import { fill, h } from "../dom.js";
import { Editor } from "../editor.js";
import { explanation } from "../explanation.js";
import {
  choice,
  code,
  counted,
  empty,
  exampleCards,
  failure,
  quiet,
  reveal,
  table,
  untrained,
} from "../parts.js";
import { Region } from "../region.js";

const TOPS = ["10", "25", "100", "1000"];
const SYNTAX = [
  ["?x : borders(Chad, ?x)", "Each x for which a fact holds. Put a name of several words in double quotes."],
  ["?x : Country(?x) and not speaks(?x, French)", "A type, and the words and, or and not."],
  [
    "?x : borders(Chad, ?y) and capital_of(?x, ?y)",
    "A variable that is not before the colon means “some y”.",
  ],
  ["?x : borders+(Chad, ?x)", "A path of one or more steps."],
  ["?x, ?x.area : ?x.area > 1000 order by ?x.area desc", "Properties filter and sort."],
  ["?x, count(?y) : borders(?x, ?y)", "count, sum, avg, min and max, for each x."],
];

/** @param {Visit} visit */
export function ask({ main, parameters, signal, info }) {
  const results = new Region(signal);
  const editor = new Editor(parameters.get("q") ?? "", () => run(true));
  const predicts = info.default !== "facts";
  const predictions = h("input", { type: "checkbox", checked: !parameters.has("known") });
  const top = choice(
    "Answers",
    TOPS.map((each) => [each, each]),
    parameters.get("top") ?? "25",
  );
  const names = [...new Set([info.default, ...Object.keys(info.fusions), ...info.models, ...info.rules])];
  const use = choice(
    "Predictor",
    names.map((each, place) => [place ? each : "", each]),
    parameters.get("use"),
  );

  /** @param {boolean} isNew Otherwise it is the address's own. */
  function run(isNew) {
    const question = {
      query: editor.text,
      top: Number(top.select.value),
      known: !predictions.checked,
      use: use.select.value || null,
    };
    const address = {
      q: question.query,
      top: question.top !== 25 && question.top,
      known: question.known,
      use: question.use,
    };
    if (isNew) record(address, "step");
    if (!question.query.trim()) return results.load("Making examples…", examples);
    document.title = `${question.query.slice(0, 80)} · reasoner`;
    return results.load("Asking…", async (signal) => {
      try {
        return outcome(
          await post("/api/ask", question, signal),
          question,
          address,
          isNew ? undefined : parameters,
          signal,
        );
      } catch (error) {
        if (!(error instanceof Refusal && error.place)) throw error;
        if (editor.text === question.query) editor.mark(error.place);
        return failure(new Error(`Line ${error.place.line}, column ${error.place.column}: ${error.message}`));
      }
    });
  }

  const options = h(
    "div",
    { class: "row", change: () => run(true) },
    predicts && h("label", {}, predictions, "Include predictions"),
    names.length > 1 && use.element,
    top.element,
    h("button", { class: "primary last", click: () => run(true) }, "Ask"),
  );
  fill(
    main,
    h("h1", { class: "unseen" }, "Ask"),
    h("div", { class: "card" }, editor.element, options, help()),
    !predicts && untrained(),
    results.element,
  );
  if (!editor.text) editor.focus();
  run(false);
}

/** @param {AbortSignal} signal */
async function examples(signal) {
  const schema = await get("/api/schema", undefined, signal);
  return (
    schema.examples.length > 0 && [h("h2", {}, "Or start from one of these"), exampleCards(schema.examples)]
  );
}

function help() {
  const keys = quiet(
    h("kbd", {}, "Enter"),
    " asks, ",
    h("kbd", {}, "Shift Enter"),
    " starts a line, ",
    h("kbd", {}, "Ctrl Space"),
    " lists names, and ",
    h("kbd", {}, "Tab"),
    " takes one.",
  );
  const forms = table(
    ["With a graph of countries", "Meaning"],
    SYNTAX.map(([query = "", meaning]) => [code(query), meaning]),
  );
  return h(
    "details",
    {},
    h("summary", { class: "quiet" }, "How to write a query"),
    h("div", { class: "stack" }, forms, keys),
  );
}

/**
 * @param {Answers} result
 * @param {Partial<Question>} question
 * @param {import("../address.js").Parameters} address
 * @param {URLSearchParams | undefined} shared The address that was opened, which may name a proof.
 * @param {AbortSignal} signal
 */
function outcome(result, question, address, shared, signal) {
  const proof = new Region(signal, "card aside");
  const answers = answerTable(result, (place) => prove(place).then(() => reveal(proof.element)));
  const others = result.variables.map((name, at) =>
    h("input", {
      type: "search",
      required: true,
      placeholder: `a name for ?${name}`,
      "aria-label": `Why not ?${name}`,
      value: shared?.getAll("why")[at],
    }),
  );

  /** @param {Partial<Explain>} which */
  const explain = (which) =>
    proof.load("Finding the proof…", async (signal) =>
      explanation(await post("/api/explain", { ...question, ...which }, signal)),
    );

  /** @param {number} place */
  function prove(place) {
    const answer = result.answers[place];
    record({ ...address, proof: place + 1 }, "detail");
    answers.mark(place);
    // Names tell an answer without another search, but not a row that has values.
    return explain(answer && !Object.keys(answer.values).length ? { entities: answer.ids } : { place });
  }

  function whyNot() {
    const entities = others.map((each) => each.value.trim());
    record({ ...address, why: entities }, "detail");
    answers.mark(-1);
    return explain({ entities });
  }

  /** @param {SubmitEvent} event */
  const submit = (event) => (event.preventDefault(), whyNot().then(() => reveal(proof.element)));
  const place = Number(shared?.get("proof")) - 1;
  if (shared?.has("why") || (!result.columns.length && !result.answers.length)) whyNot();
  else if (result.answers[place] || !result.columns.length) prove(result.columns.length ? place : 0);
  else
    proof.show(
      empty(
        result.answers.length
          ? "Click an answer to see its proof."
          : "To see what holds an entity back, ask why not.",
      ),
    );

  const problem = h("div", { class: "stack" });
  const save = () =>
    download(question, signal).then(
      () => fill(problem),
      (error) => fill(problem, failure(error)),
    );
  const list = h(
    "section",
    { class: "card" },
    h(
      "div",
      { class: "row" },
      h("h2", { role: "status" }, heading(result)),
      result.answers.length > 0 && h("button", { class: "small last", click: save }, "Download CSV"),
    ),
    problem,
    others.length > 0 && h("form", { class: "row badges", submit }, others, h("button", {}, "Why not?")),
    result.answers.length > 0 && answers.element,
    result.more &&
      quiet(
        "There are more answers than these. Raise “Answers” to see them.",
        result.answers.at(-1)?.known &&
          !question.known &&
          !result.known_only &&
          " Any predicted ones come after the known.",
      ),
    result.known_only && quiet("A query that counts or sorts uses known answers only."),
    !result.exact && quiet(`A deeper search could change this list (${result.cuts?.join("; ")}).`),
  );
  return h("div", { class: "split" }, list, proof.element);
}

/** @param {Answers} result */
function heading({ columns, answers, more, exact }) {
  const [first] = answers;
  if (columns.length)
    return first ? `${more ? "The first " : ""}${counted(answers.length, "answer")}` : "No answers";
  if (!first) return exact ? "No" : "Undecided";
  return first.known ? (first.score >= 0.5 ? "Yes" : "Doubtful") : first.score >= 0.5 ? "Likely" : "Unlikely";
}

/**
 * @param {Partial<Question>} question
 * @param {AbortSignal} signal
 */
async function download(question, signal) {
  const href = URL.createObjectURL(await (await send("/api/ask.csv", question, signal)).blob());
  h("a", { href, download: "answers.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
