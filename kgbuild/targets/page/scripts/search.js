// Finds entities by label or alias, as typed on a plain keyboard and in any order of words.

const UNUSUAL = /[^a-z0-9 \n]/;
const SPELT_OUT = { ä: "ae", ö: "oe", ü: "ue", ø: "oe", å: "aa" };

function folded(text) {
  // By way of capitals, ß becomes ss.
  return text.replace(/['’‘ʼʻ`´.]/g, "").normalize("NFKD").toUpperCase().toLowerCase()
    .replace(/[\u0300-\u036f]/g, "").replace(/[^a-z0-9]/g, (letter) => index.letters[letter] ?? letter)
    .replace(/[\p{P}\p{Z}]+/gu, " ");
}

/** Each on a line of its own. Müller is there as Muller and as Mueller. */
function namesOf(entity) {
  const names = [entity.label, ...entity.aliases].join("\n").toLowerCase();
  if (!UNUSUAL.test(names)) return `\n${names}\n`;
  const spelt = names.replace(/[äöüøå]/g, (letter) => SPELT_OUT[letter]);
  return `\n${folded(spelt === names ? names : `${names}\n${spelt}`)}\n`;
}

/** Whole names first, then names and words that start so, then the rest; then by facts. */
function search(text) {
  const exact = /^\S+:\S+$/.test(text.trim()) && entityAt(text.trim());
  const query = folded(text).trim();
  if (exact || !query) return exact ? [exact] : [];
  const words = query.split(/\s+/);
  const turned = folded(text.split(",").reverse().join(" ")).trim(); // "Trump, Donald"
  const marks = [`\n${query}\n`, `\n${turned}\n`, `\n${query}`, ` ${query}`, turned, ""];
  const found = [];
  for (const entity of entities) {
    const names = entity.names ??= namesOf(entity);
    if (words.every((word) => names.includes(word))) {
      found.push([marks.findIndex((mark) => names.includes(mark)), entity]);
    }
  }
  found.sort((a, b) => a[0] - b[0] || b[1].facts.length - a[1].facts.length);
  return found.map(([, entity]) => entity);
}

/** A box that finds an entity other than `except`. */
function finder(id, label, onChoose, except = null) {
  const box = make("input", {
    id, type: "search", role: "combobox", placeholder: label, autocomplete: "off", spellcheck: "false",
    "aria-label": label, "aria-controls": `${id}-matches`, "aria-expanded": false,
  });
  const count = make("p", { class: "soft", role: "status" });
  // Without this handler, the box would lose its focus before the click.
  const popup = make("div", { class: "matches", hidden: "", onmousedown: (e) => e.preventDefault() }, count);
  let [found, active, list] = [[], 0, null];

  function setOpen(open) {
    popup.hidden = !open;
    box.setAttribute("aria-expanded", open && found.length > 0);
    if (!open || !found.length) box.removeAttribute("aria-activedescendant");
  }

  function choose(entity) {
    box.value = "";
    setOpen(false);
    onChoose(entity);
  }

  const option = (entity, n) => make(
    "div",
    { id: `${id}-${n}`, role: "option", "aria-selected": false, onclick: () => choose(entity) },
    dot(colourOf(entity)),
    named(nameOf(entity)),
    counted(make("small", {}, `${entity.type} · ${plural(entity.facts.length, "fact")}`)),
  );

  function activate(place) {
    list.children[active].ariaSelected = "false";
    list.reach(active = place);
    list.children[active].ariaSelected = "true";
    list.children[active].scrollIntoView({ block: "nearest" });
    box.setAttribute("aria-activedescendant", `${id}-${active}`);
  }

  box.oninput = box.onfocus = () => {
    if (!box.value.trim()) return setOpen(false);
    [found, active] = [search(box.value).filter((entity) => entity !== except), 0];
    list?.remove();
    list = longList(found, option, 30);
    popup.prepend(dressed(list, { id: `${id}-matches`, role: "listbox", "aria-label": "Entities found", tabindex: -1 }, []));
    list.hidden = !found.length;
    count.textContent = found.length ? plural(found.length, "entity", "entities") : "No entity has this name.";
    setOpen(true);
    if (found.length) activate(0);
  };
  box.onblur = () => setOpen(false);
  box.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
    if (event.key === "Escape") setOpen(false);
    else if (popup.hidden || event.isComposing || !found.length) return;
    else if (event.key === "Enter") choose(found[active]);
    else if (step) {
      event.preventDefault();
      activate(Math.max(0, Math.min(found.length - 1, active + step)));
    }
  };
  return make("div", { class: "finder" }, box, popup);
}

function setUpSearch(onChoose) {
  const whole = finder("search", "Find an entity", onChoose);
  whole.firstChild.after(make("kbd", { "aria-hidden": true }, "/"));
  byId("tools").prepend(whole);
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.type === "search" || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    byId("search").focus();
  });
}
