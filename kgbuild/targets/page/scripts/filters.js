// The filter bar, and which facts pass it.

const typeBoxes = new Map();
const PASSES = {
  "": () => true,
  current: (fact) => !fact.ended,
  ended: (fact) => fact.ended,
  conflict: (fact) => fact.conflict,
  new: (fact) => !fact.known,
  known: (fact) => fact.known,
};
const hasStates = facts.some((fact) => fact.ended || fact.conflict);
const hasKnown = facts.some((fact) => fact.known);

function setUpFilters(onChange) {
  for (const [type, colour] of colours) {
    typeBoxes.set(type, make("input", { type: "checkbox" }));
    const parts = [typeBoxes.get(type), dot(colour), named(type ?? "Date or number")];
    byId("types").append(make("label", { class: "chip", "--colour": colour }, parts));
  }
  for (const { id, label } of [...predicates].sort((a, b) => a.label.localeCompare(b.label))) {
    byId("relation").append(make("option", { value: id }, label));
  }
  const least = facts.reduce((lowest, fact) => Math.min(lowest, points(fact.confidence)), 95);
  byId("confidence").min = least - (least % 5);
  byId("filters").oninput = () => {
    view = { ...view, ...chosenFilters() };
    onChange();
  };
  // Not at each step of the slider: a browser stops a page that rewrites its address too often.
  byId("filters").onchange = () => note({});
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("reset").onclick = () => {
    note(NO_FILTERS);
    byId("relation").focus();
    onChange();
  };
  const toggle = byId("show-filters");
  toggle.onclick = () => toggle.setAttribute("aria-expanded", toggle.ariaExpanded !== "true");
}

function chosenFilters() {
  const slider = byId("confidence");
  return {
    relation: predicates[byId("relation").value] ?? null,
    hidden: [...typeBoxes.keys()].filter((type) => !typeBoxes.get(type).checked),
    least: slider.value === slider.min ? 0 : Number(slider.value),
    state: byId("state").value,
    novelty: byId("novelty").value,
  };
}

function showFilters() {
  const { relation, hidden, least, state, novelty } = view;
  for (const [type, box] of typeBoxes) box.checked = !hidden.includes(type);
  byId("relation").value = relation?.id ?? "";
  Object.assign(byId("state"), { value: state, hidden: !hasStates && !state });
  Object.assign(byId("novelty"), { value: novelty, hidden: !hasKnown && !novelty });
  byId("confidence").value = least;
  byId("least").textContent = `≥ ${byId("confidence").value}%`;
  const active = [relation, hidden.length, least, state, novelty].filter(Boolean).length;
  byId("reset").hidden = !active;
  byId("show-filters").textContent = active ? `Filters · ${active}` : "Filters";
}

/** The filters, as a test of one fact. Their own types never hide the entities in `kept`. */
function passes(...kept) {
  const { relation, hidden, least } = view;
  const [state, novelty] = [PASSES[view.state], PASSES[view.novelty]];
  const visible = (end) => !hidden.includes(end.type) || kept.includes(end);
  return (fact) => points(fact.confidence) >= least && (!relation || fact.predicate === relation)
    && state(fact) && novelty(fact)
    && (!hidden.length || (visible(fact.subject) && visible(fact.object)));
}

/** The facts of an entity, or of the graph, that pass; the best supported first. */
const passing = (entity = null) => (entity?.facts ?? facts).filter(passes(entity));
const shownFor = (entity) => passing(entity).slice(0, view.expanded.get(entity));
