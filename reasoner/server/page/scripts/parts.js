/** Small pieces that several views show. */

/** @import { Example, Named } from "openapi" */
/** @import { Content } from "./dom.js" */

import { link } from "./address.js";
import { h } from "./dom.js";

const LONGEST_VALUE = 400;

/** @param {number} number */
export const count = (number) => number.toLocaleString("en");

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/**
 * Three decimals, without rounding a prediction up to certainty or down to nothing.
 * @param {number} truth
 */
export function truthText(truth) {
  return truth > 0 && truth < 0.0005 ? "<0.001" : (truth === 1 ? 1 : Math.min(truth, 0.999)).toFixed(3);
}

/**
 * A year gets no separator, and a float loses the last digits, which are those that sums get wrong.
 * @param {unknown} value
 * @returns {string}
 */
export function valueText(value) {
  const text = Array.isArray(value)
    ? value.slice(0, LONGEST_VALUE).map(valueText).join(", ")
    : typeof value === "number"
      ? value.toLocaleString("en", {
          useGrouping: Math.abs(value) >= 10_000,
          maximumSignificantDigits: Number.isInteger(value) ? 21 : 12,
        })
      : String(value ?? "");
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

/** @param {string} kind Such as "not stored". */
export const classOf = (kind) => kind.replaceAll(/\W+/g, "-");

/**
 * @param {string} text
 * @param {string} kind It decides the colour.
 */
export const badge = (text, kind = "") => h("span", { class: `badge ${classOf(kind)}` }, text);

/** @param {string} text */
export const code = (text) => h("code", {}, text);

/** @param {Content[]} content */
export const quiet = (...content) => h("p", { class: "quiet" }, ...content);

/** @param {Content[]} content */
export const notice = (...content) => h("p", { class: "notice" }, ...content);

/** @param {Content[]} content */
export const empty = (...content) => h("p", { class: "empty" }, ...content);

/**
 * @param {string} title
 * @param {Content[]} content
 */
export const card = (title, ...content) => h("section", { class: "card" }, h("h2", {}, title), ...content);

/** @param {Named} entity */
export const entityLink = ({ id, name }) => h("a", { href: link("entity", { name: id }), title: id }, name);

/**
 * @param {string} query
 * @param {Content} content
 */
export const queryLink = (query, content) => h("a", { href: link("ask", { q: query }) }, content);

/** @param {unknown} error What a message has in backquotes is a command. */
export function failure(error) {
  const message = error instanceof Error ? error.message : String(error);
  const sentence = message.replace(/^[a-z]+\s/, (word) => word.charAt(0).toUpperCase() + word.slice(1));
  const parts = sentence.split(/`(reasoner [^`]*)`/).map((part, place) => (place % 2 ? code(part) : part));
  return h("p", { class: "notice error", role: "alert" }, parts);
}

export function untrained() {
  return notice(
    "Nothing predicts yet, so answers come from stored facts alone. To find what is missing, run ",
    code("reasoner train --model all"),
    " and reload this page.",
  );
}

/**
 * @param {number} truth
 * @param {string} kind It decides the colour.
 * @param {string} text
 */
export function score(truth, kind = "", text = truthText(truth)) {
  const filled = h("span");
  filled.style.width = percent(truth);
  return h("span", { class: `score ${classOf(kind)}` }, h("span", { class: "bar" }, filled), text);
}

/**
 * @param {string[]} headers One that begins with "#" heads a column of numbers.
 * @param {Content[][]} rows
 */
export function table(headers, rows) {
  /** @param {number} column */
  const style = (column) => ({ class: headers[column]?.startsWith("#") && "number" });
  const head = headers.map((each, column) => h("th", style(column), each.replace(/^#/, "")));
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      row.map((cell, column) => h("td", style(column), cell)),
    ),
  );
  return h(
    "div",
    { class: "scroll" },
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}

/**
 * The first few items, and a button that shows more.
 * @template Item
 * @param {Item[]} items
 * @param {number} first
 * @param {(shown: Item[]) => Content} render
 * @returns {HTMLElement}
 */
export function unfolding(items, first, render) {
  const more = () => {
    const longer = unfolding(items, 10 * first, render);
    element.replaceWith(longer);
    longer.focus({ preventScroll: true });
  };
  const button =
    items.length > first &&
    h("button", { class: "small", click: more }, `Show more of the ${count(items.length)}`);
  const element = h("div", { class: "stack", tabindex: -1 }, render(items.slice(0, first)), button);
  return element;
}

/**
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string | null} chosen
 */
export function choice(label, options, chosen) {
  const select = h(
    "select",
    { "aria-label": label },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
  return { select, element: h("label", {}, label, select) };
}

/** @param {Example[]} examples */
export function exampleCards(examples) {
  const cards = examples.map(({ title, question, query }) =>
    h(
      "li",
      {},
      h(
        "a",
        { class: "card", href: link("ask", { q: query }) },
        h("h3", {}, title),
        h("p", {}, question),
        h(
          "code",
          {},
          query.split(" ").flatMap((word) => [h("span", {}, word), " "]),
        ),
      ),
    ),
  );
  return h("ul", { class: "examples" }, cards);
}

/**
 * On a narrow screen, what is beside a list is under it.
 * @param {HTMLElement} aside
 */
export function reveal(aside) {
  if (getComputedStyle(aside).position !== "sticky") aside.scrollIntoView({ block: "start" });
}
