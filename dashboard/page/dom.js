// Builds elements. Text only ever becomes text nodes and attribute values, never markup.

/** @typedef {Record<string, string | number | boolean | ((event: Event) => void)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value !== false) element.setAttribute(name, String(value));
  }
  element.append(...flatten(children));
  return element;
}

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  return child ? [child] : [];
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Node} node */
const outline = (node) => node.cloneNode(false);

/**
 * Gives `parent` these children. Elements whose tag and attributes are as before stay in place, so
 * that focus, selection and scrolling outlast a refresh. They keep their listeners too, so one that
 * acts on a row needs an attribute that names the row.
 * @param {Node} parent
 * @param {Child[]} children
 */
export function update(parent, ...children) {
  const wanted = flatten(children).map((each) => (each instanceof Node ? each : new Text(each)));
  const present = [...parent.childNodes];
  for (const [index, node] of wanted.entries()) {
    const old = present[index];
    if (!old) parent.appendChild(node);
    else if (!outline(old).isEqualNode(outline(node))) old.replaceWith(node);
    else if (!old.isEqualNode(node)) update(old, [...node.childNodes]);
  }
  for (const old of present.slice(wanted.length)) old.remove();
}
