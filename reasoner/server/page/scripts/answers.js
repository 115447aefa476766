/** The table of answers. Known and predicted ones stand apart, and each part sorts by any column. */

/** @import { Answer, Answers } from "openapi" */

import { fill, h, markCurrent } from "./dom.js";
import { badge, count, entityLink, score, valueText } from "./parts.js";

const PARTS = {
  known: "proved by stored facts",
  predicted: "these rest on facts that the graph lacks",
  unsettled: "time ran out before it was clear whether these are known",
};
const ALPHABET = new Intl.Collator(undefined, { numeric: true });

/** @typedef {{ title: string, value: (answer: Answer) => unknown, cell: (answer: Answer) => Node | string }} Column */

/** @param {Answer} answer */
const statusOf = (answer) => (answer.settled === false ? "unsettled" : answer.known ? "known" : "predicted");

/**
 * @param {Answers} result
 * @param {(place: number) => void} prove
 */
export function answerTable(result, prove) {
  const columns = [
    ...result.columns.map((title) => columnOf(title, result)),
    ...(result.known_only ? [] : [SCORE]),
  ];
  const styles = columns.map(({ value }) => ({
    class: result.answers.some((each) => typeof value(each) === "number") && "number",
  }));
  const rows = result.answers.map((answer, place) => {
    /** @param {MouseEvent & { target: Element }} event */
    const click = (event) => event.target.closest("a") || prove(place);
    const label = `Proof of ${answer.names.join(", ") || `answer ${place + 1}`}`;
    const button = h(
      "td",
      { class: "number" },
      h("button", { class: "small", "aria-label": label }, "Proof"),
    );
    const cells = columns.map(({ cell }, at) => h("td", styles[at], cell(answer)));
    return { answer, element: h("tr", { class: "pick", click }, cells, button) };
  });
  const headers = columns.map((column, at) =>
    h("th", styles[at], h("button", { class: "plain", click: () => sort(column, at) }, column.title)),
  );
  const head = h("thead", {}, h("tr", {}, headers, h("th", {}, h("span", { class: "unseen" }, "Proof"))));
  const table = h("table", { "aria-label": "Answers" }, head);

  /** @param {typeof rows} ordered */
  function arrange(ordered) {
    for (const body of [...table.tBodies]) body.remove();
    for (const [status, meaning] of Object.entries(PARTS)) {
      const own = ordered.filter(({ answer }) => statusOf(answer) === status).map(({ element }) => element);
      const title = h(
        "th",
        { colspan: columns.length + 1, scope: "rowgroup" },
        badge(`${count(own.length)} ${status}`, status),
        ` ${meaning}`,
      );
      if (own.length) fill(table.appendChild(h("tbody", { "data-status": status })), h("tr", {}, title), own);
    }
  }

  /**
   * @param {Column} column
   * @param {number} at
   */
  function sort({ value }, at) {
    const sign = headers[at]?.ariaSort === "ascending" ? -1 : 1;
    headers.forEach(
      (each, place) => (each.ariaSort = place !== at ? null : sign > 0 ? "ascending" : "descending"),
    );
    arrange(rows.toSorted((one, other) => compare(value(one.answer), value(other.answer), sign)));
  }

  arrange(rows);
  return {
    element: h("div", { class: "scroll" }, table),
    /** @param {number} place */
    mark: (place) =>
      markCurrent(
        rows.map(({ element }) => element),
        rows[place]?.element,
      ),
  };
}

/** @type {Column} */
const SCORE = {
  title: "Score",
  value: (answer) => answer.score,
  cell: (answer) => score(answer.score, statusOf(answer)),
};

/**
 * @param {string} title
 * @param {Answers} result
 * @returns {Column}
 */
function columnOf(title, { variables }) {
  const at = variables.findIndex((each) => `?${each}` === title);
  if (at < 0)
    return { title, value: ({ values }) => values[title], cell: ({ values }) => valueText(values[title]) };
  return {
    title,
    value: ({ names }) => names[at],
    cell: ({ ids, names }) => entityLink({ id: ids[at] ?? "", name: names[at] ?? "" }),
  };
}

/**
 * Missing values come last either way.
 * @param {unknown} one
 * @param {unknown} other
 * @param {number} sign
 */
function compare(one, other, sign) {
  if (one == null || other == null) return Number(one == null) - Number(other == null);
  return (
    sign *
    (typeof one === "number" && typeof other === "number"
      ? one - other
      : ALPHABET.compare(String(one), String(other)))
  );
}
