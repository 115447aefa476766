/** A list of facts to accept or reject, by click or by key, beside the evidence for the chosen one. */

/** @import { Case, NamedFact } from "openapi" */

import { post } from "./api.js";
import { fill, h, markCurrent } from "./dom.js";
import { explanation } from "./explanation.js";
import { badge, code, failure, notice, quiet, reveal, score } from "./parts.js";

/** @typedef {"accepted" | "rejected"} Verdict */
/** @typedef {{ own: Case, fact?: NamedFact, key: string, element: HTMLElement, actions: HTMLElement }} Row */

export function readOnly() {
  return notice(
    "This server is read-only. To accept and reject facts here, start it with ",
    code("reasoner serve --allow-writes"),
    ".",
  );
}

/** @param {NamedFact} fact */
function sentence({ head, tail, words }) {
  return [
    head.name,
    h("span", { class: "verb" }, words.slice(head.name.length, -tail.name.length)),
    tail.name,
  ];
}

export class Reviewer {
  #writable;
  #evidence = h("section", { class: "card aside", "aria-label": "Evidence" });
  #said = h("div", { class: "said quiet", role: "status" });
  /** @type {Row[]} */
  #rows = [];
  /** @type {Row | undefined} */
  #chosen;
  /** @type {{ row: Row, verdict: Verdict }[]} Those given here, oldest first. */
  #given = [];
  /** Verdicts are sent one after another, however quickly the keys are pressed. */
  #queue = Promise.resolve();

  /**
   * @param {Case[]} cases
   * @param {boolean} writable
   */
  constructor(cases, writable) {
    this.#writable = writable;
    const items = cases.map((own) =>
      h(
        "li",
        {},
        own.constraint && h("h3", {}, `${own.constraint}: ${own.explanation.title}`),
        (own.facts.length ? own.facts : [undefined]).map((fact) => this.#row(own, fact)),
      ),
    );
    const keys = { "↓ ↑": "move", ...(writable && { A: "accept", R: "reject", U: "undo" }) };
    const help = quiet(Object.entries(keys).flatMap(([key, does]) => [h("kbd", {}, key), ` ${does}\u2003`]));
    const list = h("div", { class: "card" }, help, this.#said, h("ul", { class: "cases" }, items));
    this.element = h("div", { class: "split" }, list, this.#evidence);
    this.#choose(this.#rows[0], false);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const isTyping = event.target instanceof Element && event.target.closest("input, select, textarea");
    if (
      isTyping ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      !this.#chosen ||
      !this.element.isConnected
    )
      return;
    const [row, key] = [this.#chosen, event.key.toLowerCase()];
    if (key === "j" || key === "arrowdown") this.#move(1);
    else if (key === "k" || key === "arrowup") this.#move(-1);
    else if (!this.#writable || event.repeat) return;
    else if (key === "a" || key === "r") this.#judge(row, key === "a" ? "accepted" : "rejected");
    else if (key === "u") this.#undo();
    else return;
    event.preventDefault();
  }

  /**
   * @param {Case} own
   * @param {NamedFact} [fact]
   */
  #row(own, fact) {
    const actions = h("span", { class: "row badges", click: (event) => event.stopPropagation() });
    const { title, score: truth, status } = own.explanation;
    const name = h(
      "button",
      { class: "plain", focus: () => this.#choose(row, false) },
      fact ? sentence(fact) : title,
      own.constraint && fact?.stored === false && [" ", badge("not stored", "not stored")],
    );
    const click = () => (this.#choose(row, false), reveal(this.#evidence));
    const element = h(
      "div",
      { class: "row pick", click },
      name,
      !own.constraint && score(truth, status),
      actions,
    );
    /** @type {Row} */
    const row = {
      own,
      fact,
      key: JSON.stringify([fact?.head.id, fact?.relation.id, fact?.tail.id]),
      element,
      actions,
    };
    this.#rows.push(row);
    this.#showActions(row);
    return element;
  }

  /** @param {Row} row */
  #showActions(row) {
    /** @type {(text: string, click: () => void) => HTMLElement} */
    const button = (text, click) => h("button", { class: "small", disabled: !this.#writable, click }, text);
    const verdict = this.#given.findLast((each) => each.row.key === row.key)?.verdict;
    if (verdict)
      fill(
        row.actions,
        badge(verdict, verdict),
        button("Undo", () => this.#undo(row)),
      );
    else if (row.fact)
      fill(
        row.actions,
        button("Accept", () => this.#judge(row, "accepted")),
        button("Reject", () => this.#judge(row, "rejected")),
      );
  }

  /** @param {number} step */
  #move(step) {
    this.#choose(
      this.#rows[this.#rows.findIndex((each) => each === this.#chosen) + step] ?? this.#chosen,
      true,
    );
  }

  /**
   * @param {Row | undefined} row
   * @param {boolean} focus
   */
  #choose(row, focus) {
    if (!row) return;
    if (row.own !== this.#chosen?.own) {
      const related = row.own.related.map((each) => h("li", {}, each));
      fill(
        this.#evidence,
        explanation(row.own.explanation),
        related.length > 0 && [h("h3", {}, "Also stored"), h("ul", {}, related)],
      );
    }
    this.#chosen = row;
    markCurrent(
      this.#rows.map(({ element }) => element),
      row.element,
    );
    if (focus) row.element.querySelector("button")?.focus();
  }

  /**
   * @param {Row} row
   * @param {Verdict} verdict
   */
  #judge(row, verdict) {
    this.#choose(row, false);
    this.#move(1);
    this.#enqueue(async () => {
      if (!row.fact) return;
      const isNew = await this.#send(row.fact, verdict, false);
      if (isNew) this.#given.push({ row, verdict });
      fill(this.#said, `${isNew ? "Now" : "Already"} ${verdict}: ${row.fact.words}.`);
    });
  }

  /** @param {Row} [row] By default it is the chosen one if that has a verdict, and else the last that got one. */
  #undo(row) {
    const wanted = (row ?? this.#chosen)?.key;
    this.#enqueue(async () => {
      const own = this.#given.findLast((each) => each.row.key === wanted);
      const last = own ?? (row ? undefined : this.#given.at(-1));
      if (!last?.row.fact) return;
      await this.#send(last.row.fact, last.verdict, true);
      this.#given = this.#given.filter((each) => each !== last);
      this.#choose(row ?? last.row, true);
      fill(this.#said, `No longer ${last.verdict}: ${last.row.fact.words}.`);
    });
  }

  /** @param {() => Promise<void>} change */
  #enqueue(change) {
    this.#queue = this.#queue
      .then(change)
      .then(() => this.#rows.forEach((row) => this.#showActions(row)))
      .catch((error) => fill(this.#said, failure(error)));
  }

  /**
   * Whether it changed anything.
   * @param {NamedFact} fact
   * @param {Verdict} verdict
   * @param {boolean} undo
   */
  async #send({ head, relation, tail }, verdict, undo) {
    const reply = await post("/api/verdicts", {
      head: head.id,
      relation: relation.id,
      tail: tail.id,
      verdict,
      undo,
    });
    return !reply.unchanged;
  }
}
