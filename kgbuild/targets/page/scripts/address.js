// `view` is all that is on screen, and the address is `view` written out. It names things by IRI,
// so a link still works after the graph is built again.

const STEP = 16; // facts that one click adds
const PATHS_STEP = 5;
const TABS = { facts: "Facts", timeline: "Timeline", paths: "Paths", correct: "Correct" };
const NO_FILTERS = { relation: null, hidden: [], least: 0, state: "", novelty: "" };
const NOWHERE = {
  page: "overview", // or "explore", or "corrections"
  entity: null, // the one in the panel, or null for the whole graph
  tab: "facts",
  expanded: new Map(), // an entity, or null, to how many of its facts are shown
  fact: null, // the open one
  to: null, // where paths lead
  paths: PATHS_STEP,
};

let view;

/** The view that starts afresh from an entity, or from the whole graph. Filters stay. */
const startingAt = (entity) => (
  { ...NOWHERE, page: "explore", entity, expanded: new Map([[entity, STEP]]) }
);

function addressOf({ page, entity, tab, expanded, fact, to, paths, ...filters }) {
  const isPlain = expanded.size === 1 && expanded.get(entity) === STEP;
  const pairs = [
    ["entity", entity?.iri],
    ["tab", tab !== "facts" && tab],
    ["to", to?.iri],
    ["paths", paths !== PATHS_STEP && paths],
    ...(isPlain ? [] : [...expanded]).map(([one, count]) => ["show", `${count} ${one?.iri ?? ""}`.trim()]),
    ["relation", filters.relation?.iri],
    ...filters.hidden.map((type) => ["hide", type ?? "values"]),
    ...["least", "state", "novelty"].map((name) => [name, filters[name]]),
    ["fact", fact && `${fact.subject.iri} ${fact.predicate.iri} ${fact.object.iri}`],
  ];
  const query = `${new URLSearchParams(pairs.filter(([, value]) => value))}`;
  const start = { explore: !entity && "facts", corrections: "corrections" }[page];
  return `#${[start, query.replace(/%3A|%2F/g, decodeURIComponent)].filter(Boolean).join("&")}`;
}

/** The view of an address, and what the address names that this page does not hold. */
function readAddress(hash) {
  const given = new URLSearchParams(hash.slice(1));
  const unknown = new Map();
  const lookUp = (kind, text, find) => {
    const found = text ? find(text) : null;
    if (found === undefined) unknown.set(text, kind);
    return found ?? null;
  };
  const among = (name, allowed) => (allowed.includes(given.get(name)) ? given.get(name) : allowed[0]);
  const count = (text, otherwise) => (parseInt(text, 10) > 0 ? parseInt(text, 10) : otherwise);

  const entity = lookUp("entity", given.get("entity"), entityAt);
  const read = {
    ...NOWHERE,
    relation: lookUp("relation", given.get("relation"), (iri) => predicates.find((p) => p.iri === iri)),
    hidden: [...colours.keys()].filter((type) => given.getAll("hide").includes(type ?? "values")),
    least: Math.min(100, count(given.get("least"), 0)),
    state: among("state", ["", "current", "ended", "conflict"]),
    novelty: among("novelty", ["", "new", "known"]),
  };
  if (given.has("corrections")) return [{ ...read, page: "corrections" }, unknown];
  if (!entity && !given.has("facts")) return [read, unknown];

  const expanded = new Map();
  for (const [many, iri] of given.getAll("show").map((text) => text.split(" "))) {
    const one = lookUp("entity", iri, entityAt);
    if (one || !iri) expanded.set(one, count(many, STEP));
  }
  if (!expanded.has(entity)) expanded.set(entity, STEP);
  const tab = entity ? among("tab", Object.keys(TABS)) : "facts";
  const to = lookUp("entity", given.get("to"), entityAt);
  const fact = lookUp("fact", given.get("fact"), factAt);
  const paths = count(given.get("paths"), PATHS_STEP);
  return [{ ...read, page: "explore", entity, tab, expanded, fact, to, paths }, unknown];
}

function factAt(text) {
  const [subject, predicate, ...rest] = text.split(" ");
  const [entity, iri] = [entityAt(subject), rest.join(" ")];
  return entity?.facts.find((fact) => fact.subject === entity
    && fact.predicate.iri === predicate && [fact.object.iri, ...fact.object.sameAs].includes(iri));
}

/** Change the view in place: Back passes over it. */
function note(changes) {
  view = { ...view, ...changes };
  history.replaceState(null, "", addressOf(view));
}

/** Move to another view, from which Back returns. */
function go(changes) {
  view = { ...view, ...changes };
  if (addressOf(view) !== (location.hash || "#")) history.pushState(null, "", addressOf(view));
  arrive();
}

/** The attributes of a real link, which also opens in a new tab. */
const leadingTo = (changes) => ({
  href: addressOf({ ...view, ...changes }),
  onclick: (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  },
});
