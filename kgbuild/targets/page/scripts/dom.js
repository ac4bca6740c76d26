// Every element is made here, and strings become text nodes: the graph's text is never markup.

const byId = (id) => document.getElementById(id);

/** Keys of `settings` are event handlers (onclick), CSS variables (--share) or attributes. */
function make(tag, settings, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(settings)) {
    if (name.startsWith("on")) element[name] = value;
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const digits = (number) => number.toLocaleString("en");
const plural = (number, one, many = `${one}s`) => `${digits(number)} ${number === 1 ? one : many}`;
// Rounded down, so that a fact shown as 90% passes a filter of 90%.
const points = (confidence) => Math.floor(confidence * 100 + 1e-6);
const percent = (confidence) => `${points(confidence)}%`;

function shortened(text, most) {
  const letters = Array.from(text);
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

const dot = (colour) => make("span", { class: "dot", "--colour": colour });
const named = (text) => make("span", { class: "name" }, text);
const counted = (...children) => make("span", { class: "count" }, ...children);
const soft = (...children) => make("p", { class: "soft" }, ...children);
