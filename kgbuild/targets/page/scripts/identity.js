// The tab on which an entity is marked as one with another, as two, or as none.

// Namesakes get their "~" after corrections apply, so a rule can lead to such an IRI but not from it.
const isParted = (entity) => entity.iri.includes("~");

function sameMark(entity, other) {
  const [kept, joined] = isParted(other) && !isParted(entity) ? [other, entity] : [entity, other];
  const [row, ...along] = [joined.iri, ...joined.sameAs].map((iri) => ["same", kept.iri, "", iri]);
  return { text: `${nameOf(joined)} is ${nameOf(kept)}`, row, along };
}

function differentMark(entity, name, joined) {
  const row = joined ? ["different", entity.iri, "", joined] : ["different", entity.label, "", name];
  return { text: `${name} is not ${nameOf(entity)}`, row };
}

function namesakeMark(entity, document, namings) {
  const own = namings.find(({ documents }) => documents.includes(document))?.joined;
  const row = ["namesake", own ?? (isParted(entity) ? nameOf(entity) : entity.iri), "", document];
  return { text: `${document} means another ${nameOf(entity)}`, row };
}

const choice = (text, detail, control) => make(
  "div",
  { class: "choice" },
  make("span", {}, text, detail && make("small", { class: "spell" }, detail)),
  control,
);

function sameSection(entity) {
  const item = (mark) => choice(mark.text, "", markButton("Marked as one", mark));
  const own = () => marks.filter(({ row }) => row[0] === "same" && row.includes(entity.iri)).map(item);
  const list = make("div", { role: "status" }, own());
  const add = (other) => {
    if (!isMarked(keyOf(sameMark(entity, other)))) toggleMark(sameMark(entity, other));
    list.replaceChildren(...own());
  };
  return [finder("same-as", "Find its other entity…", add, entity), list];
}

/** Each label or IRI that was joined into the entity, once. */
function differentChoices(entity, namings) {
  const distinct = new Map(namings.map((naming) => [naming.joined ?? naming.label, naming]));
  return [...distinct.values()].map(({ label, joined, reason }) => {
    const name = label === entity.label ? joined.split("/").at(-1) : label;
    return choice(name, reason, markButton("Not the same", differentMark(entity, name, joined)));
  });
}

async function documentsOf(entity) {
  const evidence = (await evidenceOf(entity.facts)).filter((one) => one.source !== index.user);
  return [...new Map(evidence.map((one) => [`${one.source}/${one.name}`, one]))];
}

async function partingSection(entity) {
  const [namings, documents] = await Promise.all([namingsOf(entity), documentsOf(entity)]);
  const names = differentChoices(entity, namings);
  const row = ([document, evidence]) => (
    choice(sourceLine({ ...evidence, page: null, fields: {} }), "", markButton("A namesake", namesakeMark(entity, document, namings)))
  );
  return [
    names.length && [soft("These names were joined into it."), cutList(names, 8, (name) => name)],
    documents.length > 1 && [soft("Does one of its documents mean another of this name?"), cutList(documents, 8, row)],
    !names.length && documents.length < 2 && soft("It has one name and one document, so there is nothing to part."),
  ];
}

function identityTab(entity) {
  const parting = make("div", { id: "parting" });
  partingSection(entity).then((parts) => dressed(parting, {}, parts));
  const drop = { text: `${nameOf(entity)} and all its facts`, row: ["drop", entity.iri, "", ""] };
  return [
    make("h3", {}, "Two entities are one"),
    make("div", { class: "aside" }, sameSection(entity)),
    make("h3", {}, "This entity is two"),
    make("div", { class: "aside" }, parting),
    make("h3", {}, "This is no entity"),
    make("div", { class: "aside" }, choice("Leave it out, with all its facts.", "", markButton("Drop it", drop))),
  ];
}
