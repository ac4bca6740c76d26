// One fact as a row that opens. Whatever a click on the drawing does, a key does here.

let openProof = null; // kept while the list around it is made again, so that nothing jumps

/** The entity in the panel is left out where it is the subject. */
function statement(fact, entity = null) {
  const end = (one) => make(one === entity ? "span" : "b", {}, shortened(nameOf(one), 120));
  const subject = fact.subject !== entity && [end(fact.subject), " "];
  return [subject, make("em", {}, fact.predicate.label), " ", end(fact.object)];
}

function factRow(fact, content = [statement(fact, view.entity), spellLines(fact)]) {
  const summary = make("summary", {}, make("span", { class: "said" }, content), counted(
    fact.known && badge("known", "The input graph holds this fact"),
    fact.added && badge("added", "A correction adds this fact"),
    fact.conflict && badge("conflict", "Another fact, or the input graph, contradicts this one", "alarm"),
    fact.support > 1 && badge(`×${digits(fact.support)}`, "Distinct texts that state it"),
    !fact.copied && !fact.added && percent(fact.confidence),
  ));
  const key = keyOf(wrongMark(fact));
  const settings = { class: isMarked(key) ? "fact wrong" : "fact", "data-mark": key, "data-fact": fact.id };
  const row = make("details", settings, summary);
  summary.onclick = (event) => {
    event.preventDefault();
    note({ fact: row.open ? null : fact });
    showOpenFact(row);
    drawOpenFact();
    revealOpenFact();
  };
  return row;
}

/** A timeline or a list of paths can hold a fact twice: `row` says which of them opens. */
function showOpenFact(row = byId("panel").querySelector(`[data-fact="${view.fact?.id}"]`)) {
  for (const other of byId("panel").querySelectorAll(".fact[open]")) other.open = false;
  openProof?.element.remove();
  if (!view.fact || !row) return;
  if (openProof?.fact !== view.fact) openProof = proof(view.fact);
  row.append(openProof.element);
  row.open = true;
}

async function revealOpenFact() {
  await openProof?.filled;
  const row = byId("panel").querySelector(".fact[open]");
  // Its first sentence, as far as that leaves its own row on screen.
  for (const part of ["figure, .actions", "summary"]) row?.querySelector(part).scrollIntoView({ block: "nearest" });
}

function proof(fact) {
  const others = [fact.subject, fact.object].filter((end) => end !== view.entity && end.type !== null);
  const actions = make(
    "div",
    { class: "actions" },
    others.map((end) => button(`Expand ${nameOf(end)}`, () => expand(end), "name")),
    !fact.added && markButton("This is wrong", wrongMark(fact)),
  );
  const seen = fact.firstSeen !== fact.lastSeen && soft(`First seen ${fact.firstSeen}, last seen ${fact.lastSeen}`);
  const element = make("div", { class: "proof" }, fact.conflict && conflictNote(fact), seen, actions);
  return { fact, element, filled: quotations(fact).then((parts) => actions.before(...parts)) };
}

/** The graph marks facts in conflict without pairing them. These are the likeliest to be meant. */
function rivalsOf(fact) {
  const near = [...new Set([...fact.subject.facts, ...fact.object.facts])]
    .filter((other) => other.conflict && other !== fact);
  const ties = [
    (other) => [fact.subject, fact.object].every((end) => end === other.subject || end === other.object),
    (other) => other.subject === fact.subject && other.predicate === fact.predicate,
    (other) => other.subject === fact.subject && other.object.isDate && fact.object.isDate,
    (other) => other.object === fact.object && other.predicate === fact.predicate && !fact.object.isDate,
  ];
  return ties.map((tie) => near.filter(tie)).find((found) => found.length) ?? [];
}

function conflictNote(fact) {
  const rivals = rivalsOf(fact);
  const link = (rival) => make("p", {}, make("a", leadingTo({ tab: "facts", fact: rival }), sentenceOf(rival)));
  const text = `Another fact, or the input graph, contradicts this one.${rivals.length ? " Compare:" : ""}`;
  return make("div", { class: "rivals" }, make("p", {}, text), cutList(rivals, 5, link));
}
