// Changes a tree to look like another, keeping the nodes that both have, and with them the focus,
// the selection, typed text and whatever is folded or open.

/** Attributes that the person or the script sets, not the server. */
const OURS = new Set(["open", "aria-disabled", "aria-busy"]);

/**
 * A form never turns into one for another action, so a key press cannot approve something else.
 * @param {Node} node
 * @returns {string}
 */
function key(node) {
  if (!(node instanceof Element)) return node.nodeName;
  return `${node.nodeName} ${node.getAttribute("id") ?? node.getAttribute("action") ?? ""}`;
}

/**
 * @param {Element} shown
 * @param {Element} wanted
 */
function morphAttributes(shown, wanted) {
  for (const name of new Set([...shown.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (OURS.has(name) || shown.getAttribute(name) === value) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
}

/**
 * @param {Node} shown
 * @param {Node} wanted is used up
 */
export function morph(shown, wanted) {
  if (shown.isEqualNode(wanted)) return;
  if (!(shown instanceof Element && wanted instanceof Element)) {
    shown.nodeValue = wanted.nodeValue;
    return;
  }
  morphAttributes(shown, wanted);
  const unused = Map.groupBy([...shown.childNodes].reverse(), key);
  const children = [...wanted.childNodes].map((child) => {
    const twin = unused.get(key(child))?.pop();
    if (twin) morph(twin, child);
    return twin ?? child;
  });
  for (const child of [...unused.values()].flat()) child.remove();
  let next = shown.firstChild;
  for (const child of children) {
    if (child === next) next = child.nextSibling;
    else shown.insertBefore(child, next);
  }
}
