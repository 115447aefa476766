/** A part of the page that shows what a request gives: first that it is loading, then the result or the error. */

/** @import { Content } from "./dom.js" */

import { fill, h } from "./dom.js";
import { failure } from "./parts.js";

export class Region {
  #view;
  #latest = new AbortController();

  /**
   * @param {AbortSignal} view It aborts when the user leaves.
   * @param {string} classes
   */
  constructor(view, classes = "stack") {
    this.#view = view;
    this.element = h("div", { class: classes });
  }

  /** @param {Content[]} content */
  show(...content) {
    this.#latest.abort();
    this.element.ariaBusy = null;
    fill(this.element, ...content);
  }

  /**
   * Only the latest call counts. An earlier request is abandoned, which stops its work on the server.
   * @param {string} doing What to say meanwhile. With "", the old content stays.
   * @param {(signal: AbortSignal) => Promise<Content>} make
   */
  async load(doing, make) {
    this.#latest.abort();
    this.#latest = new AbortController();
    const signal = AbortSignal.any([this.#view, this.#latest.signal]);
    if (doing) fill(this.element, h("p", { class: "loading", role: "status" }, doing));
    this.element.ariaBusy = "true";
    const content = await make(signal).catch((error) => [
      failure(error),
      h("button", { click: () => this.load(doing, make) }, "Try again"),
    ]);
    if (signal.aborted) return;
    this.element.ariaBusy = null;
    fill(this.element, content);
  }

  /**
   * A region's element, which loads once.
   * @param {AbortSignal} view
   * @param {string} doing
   * @param {(signal: AbortSignal) => Promise<Content>} make
   */
  static loading(view, doing, make) {
    const region = new Region(view);
    region.load(doing, make);
    return region.element;
  }
}

/**
 * Waits, unless the signal aborts first. That keeps typing from making a request for each key.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}
