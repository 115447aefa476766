/** The address holds all that a view shows, so that it can be shared and Back returns to it. */

/** @typedef {Record<string, string | number | boolean | null | undefined | string[]>} Parameters */

/** @param {Parameters} parameters Those that are empty or false are left out. */
export function encoded(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    [value].flat().flatMap((each) => (each || each === 0 ? [[name, String(each)]] : [])),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/**
 * @param {string} view
 * @param {Parameters} parameters
 */
export function link(view, parameters = {}) {
  return `#/${view}${encoded(parameters)}`;
}

export function present() {
  const [, view = "", search] = /^#\/([^?]*)(.*)/s.exec(location.hash) ?? [];
  return { view, parameters: new URLSearchParams(search) };
}

/**
 * Records what the present view has begun to show, without making it again.
 * @param {Parameters} parameters
 * @param {"step" | "detail"} kind Back undoes a step, and passes over a detail.
 */
export function record(parameters, kind) {
  const address = link(present().view, parameters);
  if (kind === "step" && address !== location.hash) history.pushState(null, "", address);
  else history.replaceState(null, "", address);
}
