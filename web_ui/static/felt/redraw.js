// A card must be painted within milliseconds, so a part of the page is rebuilt only if it changed.

const drawn = new WeakMap();

/** Fills `element` with `build(data)`, unless it shows that same data already. */
export function redraw(element, data, build) {
  const text = JSON.stringify(data);
  if (drawn.get(element) === text) return;
  drawn.set(element, text);
  element.replaceChildren(...[build(data)].flat(Infinity).filter(Boolean));
}

/** Tells the style sheet how long an element's text is, so that it can shrink it to fit. */
export function fitted(element) {
  element.style.setProperty("--letters", element.textContent.length);
  return element;
}
