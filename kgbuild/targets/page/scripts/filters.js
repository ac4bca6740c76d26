// The filter bar. Its controls are the only record of what is filtered.

const typeBoxes = new Map();

function setUpFilters(onChange) {
  for (const [type, colour] of colours) {
    typeBoxes.set(type, make("input", { type: "checkbox", checked: "" }));
    const parts = [typeBoxes.get(type), dot(colour), named(type ?? "Date or number")];
    byId("types").append(make("label", { class: "chip", "--colour": colour }, parts));
  }
  for (const { id, label } of [...predicates].sort((a, b) => a.label.localeCompare(b.label))) {
    byId("relation").append(make("option", { value: id }, label));
  }
  const least = facts.reduce((lowest, fact) => Math.min(lowest, points(fact.confidence)), 95);
  byId("confidence").min = least - (least % 5);
  byId("novelty").hidden = !facts.some((fact) => fact.known);
  byId("filters").oninput = onChange;
  byId("reset").onclick = () => {
    for (const box of typeBoxes.values()) box.checked = true;
    byId("relation").value = byId("novelty").value = "";
    byId("confidence").value = 0;
    byId("relation").focus();
    onChange();
  };
}

function labelFilters() {
  const slider = byId("confidence");
  byId("least").textContent = `≥ ${slider.value}%`;
  byId("reset").hidden = slider.value === slider.min && !byId("relation").value
    && !byId("novelty").value && [...typeBoxes.values()].every((box) => box.checked);
}

/** The facts of an entity, or of the graph, that pass. Its own type never hides an entity. */
function passing(entity = null) {
  const [relation, known] = [byId("relation").value, byId("novelty").value];
  const least = Number(byId("confidence").value);
  const hidden = new Set([...typeBoxes.keys()].filter((type) => !typeBoxes.get(type).checked));
  const visible = (end) => end === entity || !hidden.has(end.type);
  return (entity?.facts ?? facts).filter((fact) => points(fact.confidence) >= least
    && (!relation || fact.predicate.id === Number(relation))
    && (!known || fact.known === Number(known))
    && visible(fact.subject) && visible(fact.object));
}
