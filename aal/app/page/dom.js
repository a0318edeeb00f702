// Everything reaches the page as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

export const percent = (share) => `${Math.round(100 * share)}%`;

export const number = (value) => value.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The isolates keep a right-to-left name from turning the sentence around it. */
export const quoted = (name) => `“\u2068${name}\u2069”`;

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

export const button = (text, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, text);

export function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** A line may break between the words of card_not_working, but not inside one. */
export const className = (name) =>
  element("bdi", {}, ...String(name).split(/(?<=[_./:])/).flatMap((part) => [part, element("wbr")]));

export function table(heads, rows) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, className(cell))));
  return element("table", {}, heads.length ? row("th", heads) : null, ...rows.map((cells) => row("td", cells)));
}

export const fields = (pairs) =>
  pairs.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", { dir: "auto" }, value)));

export function cells(pairs, marked) {
  const made = fields(pairs.map(([name, value]) => [name, value ? element("span", {}, ...marked(value)) : element("i", {}, "missing")]));
  for (const [place, cell] of made.entries()) cell.classList.toggle("wide", pairs[place][1].length > 40);
  return made;
}

/** What has not changed is left alone, so that a selection or the keyboard's focus stays in it. */
export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
  node.hidden = !text;
}

const drawn = new WeakMap();

export function redraw(node, facts, children) {
  const key = JSON.stringify(facts);
  if (drawn.get(node) !== key) node.replaceChildren(...children());
  drawn.set(node, key);
}
