// Reads what index.py wrote. An "end" is an entity or a value; a value's type is null.

const index = JSON.parse(byId("index").textContent);
const predicates = index.predicates.map(([iri, label], id) => ({ id, iri, label }));
const ends = index.ends.map(([iri, label, type, aliases, ...sameAs], id) => (
  { id, iri, label, type, aliases, sameAs, facts: [] }
));
const entities = ends.filter((end) => end.type !== null);
const facts = index.facts.subject.map((subject, id) => ({
  id,
  subject: ends[subject],
  predicate: predicates[index.facts.predicate[id]],
  object: ends[index.facts.object[id]],
  confidence: index.facts.confidence[id],
  support: index.facts.support[id],
  known: index.facts.known[id],
  copied: index.facts.copied[id],
  conflict: index.facts.conflict[id],
  spells: index.spells[id] ?? [],
}));
facts.sort((a, b) => b.support - a.support || b.confidence - a.confidence);
for (const fact of facts) {
  fact.subject.facts.push(fact);
  if (fact.object !== fact.subject) fact.object.facts.push(fact);
}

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

async function evidenceOf(fact) {
  const packed = byId(`evidence-${Math.floor(fact.id / index.block)}`).textContent;
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const unpacked = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(unpacked).json())[fact.id % index.block].map(
    ([text, spans, confidence, source, name, page, fields, title, date, url, spells]) => (
      { text, spans, confidence, source, name, page, fields, title, date, url, spells }
    ),
  );
}
