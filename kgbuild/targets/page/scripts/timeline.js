// An entity's facts in the order of their dates.

/** A spell gives an event for its start, its end and its date. A fact with none stands where it was first seen. */
function eventsOf(fact) {
  const events = fact.spells.flatMap((spell) => (
    [[spell.end, "ended"], [spell.start, "began"], [spell.date, ""]].map(([date, what]) => (
      { fact, date, what, detail: dotted(spell.role, sumOf(spell.amount)) }
    ))
  ));
  if (fact.object.isDate) events.push({ fact, date: fact.object.iri, what: "", detail: [] });
  const dated = events.filter((event) => event.date);
  if (dated.length || !fact.firstSeen) return dated;
  const detail = fact.spells.slice(0, 1).map((spell) => spellLine(spell).textContent);
  return [{ fact, date: fact.firstSeen, what: "first seen", detail }];
}

/** On one day, what ends comes before what begins, unless it is the same post. */
function inOrder(a, b) {
  const endsFirst = (b.what === "ended") - (a.what === "ended");
  const isOnePost = a.fact === b.fact && `${a.detail}` === `${b.detail}`;
  return parseInt(a.date, 10) - parseInt(b.date, 10) || a.date.localeCompare(b.date)
    || (isOnePost ? -endsFirst : endsFirst);
}

function timeline(entity) {
  const byFact = passing(entity).map(eventsOf);
  const events = byFact.flat().sort(inOrder);
  const undated = byFact.filter((some) => !some.length).length;
  const row = ({ fact, date, what, detail }) => {
    const when = make("span", { class: "when" }, make("time", {}, date), make("small", { class: what }, what));
    const said = make("span", {}, statement(fact, entity), make("small", { class: "spell" }, detail));
    return factRow(fact, [when, said]);
  };
  const list = longList(events, row, rowsToMake(events.findIndex((event) => event.fact === view.fact)));
  return make("div", { class: "timeline" }, list, make(
    "p",
    { class: "soft aside" },
    !events.length && "No fact here has a date. ",
    undated && make("a", leadingTo({ tab: "facts" }), `${plural(undated, "fact")} with no date`),
  ));
}
