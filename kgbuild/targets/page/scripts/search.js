// Finds entities by label or alias, whatever the case, accents and order of words.

const MATCHES_LISTED = 8;
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** Whole names first, then names and words that start so, then the rest; then by facts. */
function search(text) {
  const query = folded(text).trim();
  const words = query.split(/\s+/);
  const marks = [`\n${query}\n`, `\n${query}`, ` ${query}`, ""];
  const found = [];
  for (const entity of entities) {
    entity.names ??= `\n${folded([entity.label, ...entity.aliases].join("\n"))}\n`;
    if (words.every((word) => entity.names.includes(word)) || entity.iri === text.trim()) {
      found.push([marks.findIndex((mark) => entity.names.includes(mark)), entity]);
    }
  }
  found.sort((a, b) => a[0] - b[0] || b[1].facts.length - a[1].facts.length);
  return found.map(([, entity]) => entity);
}

function setUpSearch(onChoose) {
  const [box, list] = [byId("search"), byId("matches")];
  let [found, active] = [[], 0];

  function setOpen(open) {
    list.hidden = !open;
    box.setAttribute("aria-expanded", open);
    box.setAttribute("aria-activedescendant", open && found.length ? `match-${active}` : "");
  }

  function choose(entity) {
    box.value = "";
    setOpen(false);
    onChoose(entity);
  }

  function show() {
    const options = found.slice(0, MATCHES_LISTED).map((entity, n) => make(
      "li",
      { id: `match-${n}`, role: "option", "aria-selected": n === active, onclick: () => choose(entity) },
      dot(colourOf(entity)),
      named(nameOf(entity)),
      counted(make("small", {}, `${entity.type} · ${plural(entity.facts.length, "fact")}`)),
    ));
    const rest = found.length - options.length;
    const note = rest ? `and ${digits(rest)} more` : !found.length && "No entity has this name.";
    if (note) options.push(make("li", { role: "status", class: "soft" }, note));
    list.replaceChildren(...options);
    setOpen(true);
  }

  box.oninput = box.onfocus = () => {
    if (!box.value.trim()) return setOpen(false);
    [found, active] = [search(box.value), 0];
    show();
  };
  box.onblur = () => setOpen(false);
  list.onmousedown = (event) => event.preventDefault(); // or the box loses focus before the click
  box.onkeydown = (event) => {
    const count = list.hidden || event.isComposing ? 0 : Math.min(found.length, MATCHES_LISTED);
    const step = { ArrowDown: 1, ArrowUp: count - 1 }[event.key];
    if (event.key === "Escape") setOpen(false);
    else if (count && event.key === "Enter") choose(found[active]);
    else if (count && step !== undefined) {
      event.preventDefault();
      active = (active + step) % count;
      show();
    }
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    box.focus();
  });
}
