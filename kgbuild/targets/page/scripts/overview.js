// The first view. The totals are the whole run's; the charts follow the filters.

const BARS_LISTED = 14;
const BIN = 5; // percentage points
const graphTitle = index.sources.join(", ") || "Knowledge graph";

function setUpOverview() {
  const { totals } = index;
  byId("title").textContent = graphTitle;
  byId("limit").hidden = totals.facts <= facts.length;
  byId("limit").textContent = `This page holds the ${digits(facts.length)} best-supported of `
    + `${digits(totals.facts)} facts. The other formats hold them all.`;
  const tiles = [
    ["Facts", totals.facts], ["Entities", totals.entities], ["Relations", predicates.length],
    ["Documents", totals.documents], ["Words", totals.words],
    ["Skipped", index.skipped.reduce((sum, [, count]) => sum + count, 0)],
  ];
  for (const [label, count] of tiles.filter(([, count]) => count !== null)) {
    byId("totals").append(make("div", {}, make("dt", {}, label), make("dd", {}, digits(count))));
  }
  fill("skipped", index.skipped.map(skipGroup), "No document was skipped.");
  const dropped = index.dropped.map(([reason, count]) => (
    make("p", { class: "tally" }, reason, counted(digits(count)))
  ));
  fill("dropped", dropped, "Every confident finding is in the graph.");
}

function fill(id, children, otherwise) {
  byId(id).replaceChildren(...(children.length ? children : [soft(otherwise)]));
}

function skipGroup([reason, count]) {
  const summary = make("summary", { class: "tally" }, reason, counted(digits(count)));
  const row = ([, source, name, detail]) => make("p", {}, `${source} / ${name}`, make("small", {}, detail));
  const group = make("details", {}, summary);
  group.ontoggle = async () => {
    group.ontoggle = null;
    const list = longList((await unpacked("skipped-rows")).filter(([own]) => own === reason), row);
    group.append(dressed(list, { tabindex: 0, role: "group", "aria-label": reason }, []));
  };
  return group;
}

function showOverview() {
  const shown = passing();
  const stateLink = (state, text) => {
    const count = shown.filter(PASSES[state]).length;
    return count && make("a", leadingTo({ ...startingAt(null), state }), `${plural(count, "fact")} ${text}`);
  };
  byId("passing").replaceChildren(...dotted(
    shown.length < facts.length && `${digits(shown.length)} of ${plural(facts.length, "fact")} pass the filters`,
    hasStates && stateLink("ended", "ended"),
    hasStates && stateLink("conflict", "in conflict"),
  ));
  const [ofEnds, ofPredicates] = [ends, predicates].map((all) => new Uint32Array(all.length));
  for (const { subject, predicate, object } of shown) {
    ofEnds[subject.id] += 1;
    ofEnds[object.id] += 1;
    ofPredicates[predicate.id] += 1;
  }
  bars("top-entities", entities, ofEnds, (entity) => [
    { ...leadingTo(startingAt(entity)), "--colour": colourOf(entity) },
    dot(colourOf(entity)),
    named(nameOf(entity)),
  ]);
  bars("top-relations", predicates, ofPredicates, (relation) => [
    leadingTo({ ...startingAt(null), relation }),
    named(relation.label),
  ]);
  showSpread(shown.filter((fact) => !fact.copied && !fact.added));
}

function bars(id, items, counts, describe) {
  const top = items.filter((item) => counts[item.id]).sort((a, b) => counts[b.id] - counts[a.id]);
  const bar = (item) => {
    const [settings, ...children] = describe(item);
    const share = percent(counts[item.id] / counts[top[0].id]);
    return make("a", { class: "bar", "--share": share, ...settings }, children, counted(digits(counts[item.id])));
  };
  fill(id, top.length ? [cutList(top, BARS_LISTED, bar)] : [], "No facts.");
}

function showSpread(extracted) {
  const binOf = (fact) => Math.floor(Math.min(points(fact.confidence), 99) / BIN) * BIN;
  const counts = new Map(tally(extracted.map(binOf)));
  const most = Math.max(1, ...counts.values());
  const columns = [];
  for (let from = Math.min(50, Number(byId("confidence").min)); from < 100; from += BIN) {
    const count = counts.get(from) ?? 0;
    const title = `${from}% to ${from + BIN}%: ${plural(count, "fact")}`;
    const parts = [count && briefly(count), make("i", {}), make("span", {}, `${from}%`)];
    columns.push(make("li", { title, "--share": percent(count / most) }, parts));
  }
  byId("spread").replaceChildren(...columns);
}
