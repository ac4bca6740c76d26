// Every element is made here, and strings become text nodes: the graph's text is never markup.

const byId = (id) => document.getElementById(id);

/** Keys of `settings` are event handlers (onclick), CSS variables (--share) or attributes. */
function dressed(element, settings, children) {
  for (const [name, value] of Object.entries(settings)) {
    if (name.startsWith("on")) element[name] = value;
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const make = (tag, settings, ...children) => dressed(document.createElement(tag), settings, children);
const shape = (tag, settings, ...children) => (
  dressed(document.createElementNS("http://www.w3.org/2000/svg", tag), settings, children)
);

const digits = (number) => number.toLocaleString("en", { maximumFractionDigits: 20 });
const briefly = (number) => number.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
const plural = (number, one, many = `${one}s`) => `${digits(number)} ${number === 1 ? one : many}`;
// Rounded down, so that a fact shown as 90% passes a filter of 90%.
const points = (confidence) => Math.floor(confidence * 100 + 1e-6);
const percent = (confidence) => `${points(confidence)}%`;
const dotted = (...parts) => parts.filter(Boolean).flatMap((part, n) => (n ? [" · ", part] : [part]));

function shortened(text, most) {
  const letters = Array.from(text);
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

const dot = (colour) => make("span", { class: "dot", "--colour": colour });
const named = (text) => make("span", { class: "name" }, text);
const counted = (...children) => make("span", { class: "count" }, ...children);
const soft = (...children) => make("p", { class: "soft" }, ...children);
const badge = (text, title, kind = "") => make("span", { class: `badge ${kind}`, title }, text);
const button = (text, onclick, kind = "") => make("button", { class: kind, onclick }, text);

const ROWS_AT_ONCE = 500;

/** Rows after the `first` are made as the reader nears them, so that a list of 100,000 opens at once. */
function longList(items, row, first = ROWS_AT_ONCE) {
  const list = make("div", {});
  const watcher = new IntersectionObserver((seen) => {
    if (seen.some((one) => one.isIntersecting)) list.reach(list.children.length);
  });
  const fill = (end) => {
    watcher.disconnect();
    const from = list.children.length;
    items.slice(from, end).forEach((item, n) => list.append(row(item, from + n)));
    if (list.children.length < items.length) watcher.observe(list.lastChild);
  };
  list.reach = (place) => place >= list.children.length && fill(place + ROWS_AT_ONCE);
  fill(first);
  return list;
}

/** The first few items, and a button for all of them. */
function cutList(items, few, row) {
  const first = longList(items.slice(0, few), row);
  const showAll = () => {
    const all = longList(items, row);
    whole.replaceChildren(all);
    if (all.children[few].tabIndex < 0) all.children[few].setAttribute("tabindex", -1);
    all.children[few].focus();
  };
  const rest = items.length > few && button(`Show all ${digits(items.length)}`, showAll, "quiet");
  const whole = make("div", {}, first, rest);
  return whole;
}
