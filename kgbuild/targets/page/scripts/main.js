// Which view is shown. The address holds where it starts, so Back and bookmarks work.

const STEP = 16; // facts that one click adds: about what fits around a node with its labels

let drawing = null;
let chosen = null; // the entity in the panel, or null for the whole graph
const expanded = new Map(); // an entity, or null, to how many of its facts are drawn

const linkTo = (entity) => `#entity=${encodeURIComponent(entity.iri)}`;
const drawnFor = (entity) => passing(entity).slice(0, expanded.get(entity));

function route() {
  const iri = new URLSearchParams(location.hash.slice(1)).get("entity");
  chosen = entities.find((entity) => entity.iri === iri || entity.sameAs.includes(iri)) ?? null;
  const exploring = chosen !== null || location.hash === "#facts";
  byId("overview").hidden = exploring;
  byId("explore").hidden = !exploring;
  byId("to-overview").setAttribute("aria-current", !exploring);
  byId("to-facts").setAttribute("aria-current", exploring);
  expanded.clear();
  drawing?.clear();
  if (exploring) expand(chosen);
  else render();
}

function render() {
  labelFilters();
  if (!expanded.size) return showOverview();
  drawing ??= new Drawing({ onEntity: expand, onFact: openFact });
  drawing.show(new Set([...expanded.keys()].flatMap(drawnFor)), chosen);
  drawing.mark(null);
  showPanel(chosen, expanded.get(chosen), { expand, mark: (fact) => drawing.mark(fact) });
}

/** Choose an entity. If it is new or already chosen, draw more of its facts. */
function expand(entity) {
  const before = expanded.get(entity) ?? 0;
  const again = entity === chosen && before > 0;
  expanded.set(entity, again || !before ? before + STEP : before);
  chosen = entity;
  render();
  const firstAdded = again && byId("panel").querySelectorAll("summary")[before];
  if (firstAdded) return firstAdded.focus();
  byId("panel").scrollTop = 0;
  byId("panel").querySelector("h2").focus({ preventScroll: true });
}

function openFact(fact) {
  if (!byId(`fact-${fact.id}`)) {
    chosen = [...expanded.keys()].find((entity) => drawnFor(entity).includes(fact));
    render();
  }
  byId(`fact-${fact.id}`).open = true;
}

setUpFilters(render);
setUpOverview();
setUpSearch((entity) => {
  if (location.hash === linkTo(entity)) route();
  else location.hash = linkTo(entity);
});
addEventListener("hashchange", route);
route();
