/** Shows the view that the address names. */

/** @import { Info, Status } from "openapi" */

import { present } from "./address.js";
import { get } from "./api.js";
import { fill, h, markCurrent } from "./dom.js";
import { card, code, empty, failure } from "./parts.js";
import { ask } from "./views/ask.js";
import { entity } from "./views/entity.js";
import { overview } from "./views/overview.js";
import { review } from "./views/review.js";
import { rules } from "./views/rules.js";

/**
 * @typedef {object} Visit What a view is given.
 * @property {HTMLElement} main The element to fill.
 * @property {URLSearchParams} parameters
 * @property {AbortSignal} signal It aborts when the user leaves.
 * @property {Status} status
 * @property {Info} info
 */

const VIEWS = new Map(Object.entries({ "": overview, ask, entity, rules, review }));
const main = document.querySelector("main") ?? document.body;
const links = [...document.querySelectorAll("header nav a")];
let leaving = new AbortController();

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const { view, parameters } = present();
  const tab = links.find((each) => each.getAttribute("href") === `#/${view}`);
  markCurrent(links, tab);
  document.title = `${tab?.textContent ?? "Not found"} · reasoner`;
  fill(main, h("p", { class: "loading", role: "status" }, "Loading…"));
  scrollTo(0, 0);
  try {
    const status = await get("/api/status", undefined, signal);
    const info = status.exists ? await get("/api/info", undefined, signal) : undefined;
    fill(
      document.querySelector("#workspace") ?? main,
      status.workspace,
      !status.allow_writes && " · read-only",
    );
    if (info?.entities) await (VIEWS.get(view) ?? notFound)({ main, parameters, signal, status, info });
    else fill(main, firstSteps());
  } catch (error) {
    if (!signal.aborted) fill(main, failure(error), h("button", { click: show }, "Try again"));
  }
}

function notFound() {
  fill(main, empty("There is no such page. ", h("a", { href: "#/" }, "Go to the overview.")));
}

function firstSteps() {
  return [
    h("h1", {}, "This workspace is empty"),
    card(
      "Load a graph",
      h(
        "p",
        {},
        "Run ",
        code("reasoner load FILE"),
        " with a table of facts, an RDF or GraphML file, or another tool's export.",
      ),
      h(
        "p",
        {},
        "Then ",
        code("reasoner train --model all"),
        " learns to predict what it lacks. Give both the same ",
        code("-w"),
        " as this server. It need not be restarted.",
      ),
      h("button", { class: "primary", click: show }, "Look again"),
    ),
    card(
      "Or try the example",
      h("p", {}, "Run ", code("reasoner demo -w geo"), " and then ", code("reasoner serve -w geo"), "."),
    ),
  ];
}

addEventListener("hashchange", () => (main.focus(), show()));
show();
