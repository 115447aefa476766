/** Making elements. Text only ever becomes a text node, so no name can become markup. */

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Content */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes A function listens to the event of its name.
 * @param {Content[]} content
 */
export function h(tag, attributes = {}, ...content) {
  return built(document.createElement(tag), attributes, content);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function svg(tag, attributes = {}, ...content) {
  return built(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/**
 * Puts some content in place of what an element has.
 * @param {Element} element
 * @param {Content[]} content
 */
export function fill(element, ...content) {
  element.replaceChildren(...content.flat().flatMap((each) => (each ? [each] : [])));
}

/**
 * Marks one of some elements as the chosen one.
 * @param {Iterable<Element>} elements
 * @param {Element | undefined} chosen
 */
export function markCurrent(elements, chosen) {
  for (const each of elements) each.ariaCurrent = each === chosen ? "true" : null;
}

/**
 * @template {Element} Made
 * @param {Made} element
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
function built(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...content);
  return element;
}
