// The facts that are drawn, as a list. Whatever a click on the drawing does, a key does here.

/** `entity` is null for the whole graph. `actions` has `expand(entity)` and `mark(fact)`. */
function showPanel(entity, listed, actions) {
  const all = passing(entity);
  const more = all.length > listed
    && make("button", { class: "more", onclick: () => actions.expand(entity) }, "Show more");
  byId("panel").replaceChildren(make(
    "div",
    {},
    about(entity, Math.min(listed, all.length), all.length),
    all.slice(0, listed).map((fact) => factItem(fact, entity, actions)),
    more,
  ));
}

function about(entity, listed, passed) {
  const filtered = (entity?.facts ?? facts).length - passed;
  const count = [
    listed < passed ? `${listed} best-supported of ${plural(passed, "fact")}` : plural(passed, "fact"),
    filtered && `${digits(filtered)} filtered out`,
  ].filter(Boolean).join(" · ");
  const heading = entity ? nameOf(entity) : byId("relation").selectedOptions[0].textContent;
  return make(
    "div",
    { class: "about" },
    make("h2", { tabindex: -1 }, heading),
    make("p", {}, entity && [dot(colourOf(entity)), `${entity.type} · `], count),
    entity?.aliases.length && soft(shortened(`Also ${entity.aliases.join(" · ")}`, 400)),
    entity && soft(entity.iri),
  );
}

function factItem(fact, entity, actions) {
  const end = (one) => make(one === entity ? "span" : "b", {}, shortened(nameOf(one), 120));
  const badge = (text, title) => make("span", { class: "badge", title }, text);
  const relation = make("em", {}, fact.predicate.label);
  const subject = fact.subject !== entity && [end(fact.subject), " "];
  const summary = make(
    "summary",
    {},
    make("span", {}, subject, relation, " ", end(fact.object), fact.spells.map(spellLine)),
    counted(
      fact.known && badge("known", "The input graph holds this fact"),
      fact.conflict && badge("conflict", "Another fact, or the input graph, contradicts this one"),
      fact.support > 1 && badge(`×${digits(fact.support)}`, "Distinct texts that state it"),
      !fact.copied && percent(fact.confidence),
    ),
  );
  const item = make("details", { id: `fact-${fact.id}`, class: "fact", name: "fact" }, summary);
  let filled;
  item.ontoggle = async () => {
    actions.mark(byId("panel").querySelector(".fact[open]")?.fact);
    if (!item.open) return;
    await (filled ??= proof(fact, entity, actions).then((part) => item.append(part)));
    item.scrollIntoView({ block: "nearest" });
  };
  return Object.assign(item, { fact });
}

async function proof(fact, entity, actions) {
  const button = (text, onclick) => make("button", { class: "name", onclick }, text);
  const others = [fact.subject, fact.object].filter((end) => end !== entity && end.type !== null);
  const wrong = make("div", { class: "wrong", role: "status", hidden: "" });
  const buttons = [
    ...others.map((end) => button(`Expand ${nameOf(end)}`, () => actions.expand(end))),
    !fact.copied && button("This is wrong", () => offerWrongRow(fact, wrong)),
  ];
  const parts = [...await quotations(fact), make("div", { class: "actions" }, buttons), wrong];
  return make("div", { class: "proof" }, parts);
}
