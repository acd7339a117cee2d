// Papers, names and questions reach the page only as text nodes, so their markup stays text.
export const $ = (selector, within = document) => within.querySelector(selector);

const isShown = (child) => child || child === 0;

/** `element("p.quiet", {hidden: true}, "Text")`. Empty children are left out. */
export function element(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes);
  return fill(made, children);
}

/** Replaces what a parent holds. Lists of children may be nested, and of any length. */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity).filter(isShown)) parent.append(child);
  return parent;
}

export const button = (name, onclick, ...children) =>
  element(`button${name}`, { type: "button", onclick }, children);

/** Of the buttons in `group`, presses this one alone. */
export function press(chosen, group) {
  for (const one of group.querySelectorAll("[aria-pressed]")) one.ariaPressed = one === chosen;
}

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
