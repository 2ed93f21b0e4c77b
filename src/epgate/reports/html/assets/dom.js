// Makes elements. A string only ever becomes a text node or an attribute's value.

const $ = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const number = new Intl.NumberFormat("en").format;
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const joined = (items, separator) => items.flatMap((item, n) => (n ? [separator, item] : [item]));

/** Text in which backticks mark code. */
const prose = (text = "") => text.split(/`([^`\n]+)`/).map((part, n) => (n % 2 ? h("code", {}, part) : part));

function link(address) {
  if (!/^https?:\/\/\S+$/i.test(address)) return h("span", {}, address);
  const [, repository, id] = /^https:\/\/github\.com\/([^/]+\/[^/]+)\/(?:issues|pull)\/(\d+)$/.exec(address) ?? [];
  return h("a", { href: address, rel: "noreferrer" }, id ? `${repository}#${id}` : address);
}

/** Fills `list` a page at a time, so that the document stays small however many items there are. */
function paged(list, items, draw, size) {
  let shown = 0;
  const more = h("button", { class: "more", click: () => grow(size * 5).querySelector("summary, button")?.focus() });
  function grow(by) {
    const added = items.slice(shown, shown + by).map((item, n) => draw(item, shown + n));
    list.append(...added);
    shown += added.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    more.hidden = shown === items.length;
    return added[0];
  }
  grow(size);
  return more;
}

/** Makes the buttons in `container` one tab stop, within which the arrow keys move. */
function roving(container, columns = 1) {
  const buttons = () => [...container.querySelectorAll("button")];
  const rest = (on) => buttons().forEach((button) => (button.tabIndex = button === on ? 0 : -1));
  rest(container.querySelector("[aria-pressed=true]") ?? buttons()[0]);
  container.addEventListener("focusin", (event) => rest(event.target));
  container.addEventListener("keydown", (event) => {
    const all = buttons();
    const at = all.indexOf(event.target);
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns, Home: -at, End: all.length - 1 - at };
    if (!(event.key in steps) || event.altKey) return;
    event.preventDefault();
    all[at + steps[event.key]]?.focus();
  });
  return container;
}

/** Buttons of which one is pressed. Each option is the attributes and the children of a button. */
function chooser(attributes, options, first, choose) {
  const press = (chosen) => {
    buttons.forEach((button, n) => button.setAttribute("aria-pressed", n === chosen));
    choose(chosen);
  };
  const buttons = options.map(([own, ...children], n) => h("button", { ...own, click: () => press(n) }, children));
  press(first);
  return roving(h("div", { role: "group", ...attributes }, buttons));
}

/** A `details` element whose content is made when it is first opened. */
function lazy(attributes, summary, content, open = false) {
  const make = () => details.open && details.children.length === 1 && details.append(content());
  const details = h("details", { ...attributes, toggle: make }, h("summary", {}, summary));
  details.open = open;
  make();
  return details;
}
