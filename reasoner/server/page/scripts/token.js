/** The server's token. It is kept for this tab alone, and never enters an address. */

import { h } from "./dom.js";

const KEY = "reasoner-token";
/** @type {Promise<void> | undefined} */
let asking;

export function token() {
  return sessionStorage.getItem(KEY) ?? "";
}

/** All requests that are refused meanwhile wait for the same answer. */
export function askForToken() {
  asking ??= new Promise((resolve) => {
    const input = h("input", {
      type: "password",
      autocomplete: "current-password",
      required: true,
      pattern: "\\s*[!-~]+\\s*",
      "aria-label": "Token",
    });
    /** @type {HTMLElement} */
    const form = h(
      "form",
      { class: "card", submit: (event) => (event.preventDefault(), dialog.close()) },
      h("h2", {}, "This server needs a token"),
      token() && h("p", { class: "notice error", role: "alert" }, "That token was not accepted."),
      h("p", {}, "Whoever runs it can tell you its ", h("code", {}, "REASONER_TOKEN"), "."),
      input,
      h("button", { class: "primary" }, "Continue"),
    );
    const close = () => {
      sessionStorage.setItem(KEY, input.validity.valid ? input.value.trim() : "");
      dialog.remove();
      asking = undefined;
      resolve();
    };
    const dialog = h("dialog", { "aria-label": "Token", close }, form);
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}
