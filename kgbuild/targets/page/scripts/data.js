// Reads what index.py wrote. An "end" is an entity or a value; a value's type is null.

const index = JSON.parse(byId("index").textContent);
const predicates = index.predicates.map(([iri, label], id) => ({ id, iri, label }));
const NONE = Object.freeze([]);
const ends = index.ends.map(([iri, label, type, aliases, sameAs], id) => (
  aliases
    ? { id, iri, label, type, aliases, sameAs, isDate: false, facts: [] }
    : { id, iri, label, type: null, aliases: NONE, sameAs: NONE, isDate: type === 1, facts: [] }
));
const entities = ends.filter((end) => end.type !== null);
const facts = index.facts.marks.map((marks, id) => ({
  id,
  subject: ends[index.facts.subject[id]],
  predicate: predicates[index.facts.predicate[id]],
  object: ends[index.facts.object[id]],
  confidence: index.facts.confidence[id],
  support: index.facts.support[id],
  known: (marks & 1) > 0,
  copied: (marks & 2) > 0,
  conflict: (marks & 4) > 0,
  ended: (marks & 8) > 0,
  added: (marks & 16) > 0,
  firstSeen: index.dates[index.facts.first[id]],
  lastSeen: index.dates[index.facts.last[id]],
  spells: index.spells[id] ?? NONE,
}));
facts.sort((a, b) => b.support - a.support || b.confidence - a.confidence);
for (const fact of facts) {
  fact.subject.facts.push(fact);
  if (fact.object !== fact.subject) fact.object.facts.push(fact);
}

/** An IRI that was joined into an entity still leads to it. */
const entityAt = (iri) => entities.find((entity) => entity.iri === iri)
  ?? entities.find((entity) => entity.sameAs.includes(iri));
const otherEnd = (fact, end) => (fact.subject === end ? fact.object : fact.subject);

/** Pairs of a key and how often it occurs, the commonest first. */
function tally(keys) {
  const counts = new Map();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

const PALETTE = ["#4f6df5", "#e8833a", "#1fa588", "#b05fd6", "#dd4f78", "#2b9fd1", "#a3951c"];
const USUAL_TYPES = ["Person", "Organization", "Place", "Thing"];

/** The usual types have the same colours on every page. Others take the colours that are left. */
function coloursOfTypes() {
  const types = tally(entities.map((entity) => entity.type)).map(([type]) => type);
  const usual = USUAL_TYPES.map((type, n) => [type, PALETTE[n]]).filter(([t]) => types.includes(t));
  const free = PALETTE.filter((_, n) => !types.includes(USUAL_TYPES[n]));
  const others = types.filter((type) => !USUAL_TYPES.includes(type))
    .map((type, n) => [type, free[n] ?? `hsl(${(n * 137) % 360}, 50%, 52%)`]);
  const values = entities.length < ends.length ? [[null, "#8a94a6"]] : [];
  return new Map([...usual, ...others, ...values]);
}

const colours = coloursOfTypes();
const colourOf = (end) => colours.get(end.type);

/** A place shows its qualifier, since Paris, Texas and Paris, France have one label. */
const nameOf = (end) => (
  end.type === "Place" && end.aliases.find((alias) => alias.startsWith(`${end.label}, `))
) || end.label;

const sentenceOf = ({ subject, predicate, object }) => (
  [nameOf(subject), predicate.label, nameOf(object)].map((part) => shortened(part, 80)).join(" – ")
);

function unpacked(id) {
  const bytes = Uint8Array.from(atob(byId(id).textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

/** The evidence of some facts. Each block is unpacked once. */
async function evidenceOf(some) {
  const found = [];
  let [number, block] = [-1, null];
  for (const id of some.map((fact) => fact.id).sort((a, b) => a - b)) {
    if (number !== Math.floor(id / index.block)) {
      number = Math.floor(id / index.block);
      block = await unpacked(`evidence-${number}`);
    }
    found.push(block[id % index.block]);
  }
  return found.flat().map(([text, spans, confidence, source, name, page, fields, title, date, url, spells]) => (
    { text, spans, confidence, source, name, page, fields, title, date, url, spells }
  ));
}

let namings;

/** The other labels and IRIs that documents had for an entity. */
async function namingsOf(entity) {
  const all = await (namings ??= unpacked("namings"));
  return (all[entity.iri] ?? []).map(([label, joined, reason, documents]) => (
    { label, joined, reason, documents }
  ));
}
