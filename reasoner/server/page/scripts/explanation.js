/** Why an answer or a fact has its score: a drawing, and the proof in words. */

/** @import { Explanation, Line } from "openapi" */

import { drawing } from "./diagram.js";
import { h } from "./dom.js";
import { badge, score, truthText } from "./parts.js";

/** @param {Explanation} explanation */
export function explanation({ title, score: truth, status, summary, outline, diagram }) {
  return [
    h(
      "div",
      { class: "row" },
      h("h2", {}, title),
      badge(status, status),
      status !== "violation" && h("span", { class: "last" }, score(truth, status)),
    ),
    h("p", {}, summary),
    diagram.nodes.length > 0 && drawing(diagram, "The facts that this rests on", { legend: true }),
    h("ul", { class: "outline", "aria-label": "Proof" }, item(outline)),
  ];
}

/**
 * @param {Line} line
 * @returns {HTMLElement}
 */
function item({ kind, text, truth, grounds, predictors, children }) {
  const basis = predictors.length ? `predicted by ${predictors.join(" and ")}` : grounds;
  const words = h(
    "div",
    { class: "row" },
    h("span", { class: kind }, text),
    grounds && basis && badge(basis, grounds),
    truth != null && truth !== 1 && h("span", { class: "quiet" }, truthText(truth)),
  );
  return h("li", {}, words, children.length > 0 && h("ul", {}, children.map(item)));
}
