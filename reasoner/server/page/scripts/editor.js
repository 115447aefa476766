/** The query editor: colours, completion, and a mistake marked where it is. */

/** @import { Offer } from "openapi" */

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { pause } from "./region.js";

const NAME = String.raw`[\p{L}\p{M}\p{N}_]+|"(?:[^"\\\n]|\\.)*"?`;
const TOKEN = new RegExp(
  String.raw`(?<variable>\?[\p{L}\p{N}_]*)|(?<keyword>(?:and|or|not|exists|having|order\s+by)\b)|` +
    String.raw`(?<predicate>(?:${NAME})(?=[+*]?\())|${NAME}|\s+|.`,
  "giu",
);

export class Editor {
  #copy = h("pre", { "aria-hidden": "true" });
  #list = h("ul", {
    id: "offers",
    class: "offers",
    role: "listbox",
    "aria-label": "Completions",
    hidden: true,
  });
  #input;
  #run;
  /** @type {Offer[]} */
  #offers = [];
  #chosen = -1;
  #request = new AbortController();

  /**
   * @param {string} text
   * @param {() => void} run
   */
  constructor(text, run) {
    this.#run = run;
    this.#input = h("textarea", {
      "aria-label": "Query",
      "aria-autocomplete": "list",
      "aria-controls": "offers",
      placeholder: "?x : relation(Entity, ?x)",
      spellcheck: "false",
      autocapitalize: "off",
      input: () => (this.mark(), this.#complete(false)),
      keydown: (event) => this.#press(event),
      click: () => this.#offer([]),
      blur: () => this.#offer([]),
    });
    this.#input.value = text;
    this.element = h("div", { class: "editor" }, this.#copy, this.#input, this.#list);
    this.mark();
  }

  get text() {
    return this.#input.value;
  }

  focus() {
    this.#input.focus();
  }

  /** @param {{ line: number, column: number }} [place] Of a mistake, in code points from 1. */
  mark(place) {
    const lines = this.text.split("\n").slice(0, place?.line ?? 0);
    const last = [...(lines.pop() ?? "")].slice(0, (place?.column ?? 0) - 1).join("");
    const offset = place ? [...lines, last].join("\n").length : -1;
    const tokens = [...`${this.text} `.matchAll(TOKEN)].map(({ 0: token, index, groups = {} }) =>
      index <= offset && offset < index + token.length
        ? h("mark", {}, token)
        : h("span", { class: Object.keys(groups).find((kind) => groups[kind]) }, token),
    );
    fill(this.#copy, tokens);
    this.#input.ariaInvalid = place ? "true" : null;
    if (place) this.#input.setSelectionRange(offset, offset);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key, ctrlKey, shiftKey, isComposing } = event;
    const size = this.#offers.length;
    if (isComposing) return;
    if (key === " " && ctrlKey) this.#complete(true);
    else if (size && key === "ArrowDown") this.#choose((this.#chosen + 1) % size);
    else if (size && key === "ArrowUp") this.#choose((Math.max(this.#chosen, 0) + size - 1) % size);
    else if (size && key === "Tab" && !shiftKey) this.#take(Math.max(this.#chosen, 0));
    else if (key === "Enter" && this.#chosen >= 0) this.#take(this.#chosen);
    else if (key === "Enter" && !shiftKey) {
      this.#offer([]);
      this.#run();
    } else {
      if (!["Shift", "Control", "Alt", "Meta"].includes(key)) this.#offer([]);
      return;
    }
    event.preventDefault();
  }

  /** @param {boolean} requested */
  async #complete(requested) {
    this.#offer([]);
    const { signal } = (this.#request = new AbortController());
    const text = this.text.slice(0, this.#input.selectionStart);
    try {
      await pause(60, signal);
      const { offers } = await post("/api/complete", { text, requested }, signal);
      if (!signal.aborted) this.#offer(offers.filter((each) => each.text !== each.typed));
    } catch {
      // Whatever is wrong, asking will say so.
    }
  }

  /** @param {Offer[]} offers */
  #offer(offers) {
    this.#request.abort();
    this.#offers = offers;
    const items = offers.map(({ shown, kind }, place) => {
      /** @param {MouseEvent} event */
      const mousedown = (event) => (event.preventDefault(), this.#take(place));
      const attributes = { id: `offer-${place}`, class: "pick", role: "option", mousedown };
      return h("li", attributes, h("span", {}, shown), h("span", { class: "quiet" }, kind));
    });
    fill(this.#list, items);
    this.#list.hidden = !offers.length;
    this.#choose(-1);
    if (offers[0]) this.#placeList(this.#input.selectionStart - offers[0].typed.length);
  }

  /** @param {number} offset Of the name that is being completed. */
  #placeList(offset) {
    let before = 0;
    const token = [...this.#copy.children].find((each) => (before += each.textContent.length) > offset);
    if (!(token instanceof HTMLElement)) return;
    const left = Math.max(
      0,
      Math.min(token.offsetLeft - 12, this.element.clientWidth - this.#list.offsetWidth),
    );
    Object.assign(this.#list.style, {
      left: `${left}px`,
      top: `${token.offsetTop + token.offsetHeight + 6}px`,
    });
  }

  /** @param {number} place */
  #choose(place) {
    this.#chosen = place;
    [...this.#list.children].forEach((each, at) => (each.ariaSelected = String(at === place)));
    this.#list.children[place]?.scrollIntoView({ block: "nearest" });
    this.#input.setAttribute("aria-activedescendant", this.#list.children[place]?.id ?? "");
  }

  /** @param {number} place */
  #take(place) {
    const [offer, end] = [this.#offers[place], this.#input.selectionStart];
    if (offer) this.#input.setRangeText(offer.text, end - offer.typed.length, end, "end");
    this.#offer([]);
    this.mark();
  }
}
