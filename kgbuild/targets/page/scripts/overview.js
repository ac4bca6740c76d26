// The first view. The totals are the whole run's; the charts follow the filters.

const BARS_LISTED = 14;
const BIN = 5; // percentage points

function setUpOverview() {
  const { totals } = index;
  const title = index.sources.join(", ") || "Knowledge graph";
  document.title = `${title} · kgbuild`;
  byId("title").textContent = title;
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

function skipGroup([reason, count, listed]) {
  const items = listed.map(([source, name, detail]) => (
    make("li", {}, `${source} / ${name}`, make("small", {}, detail))
  ));
  const rest = count > listed.length && make("li", {}, `and ${digits(count - listed.length)} more`);
  const summary = make("summary", { class: "tally" }, reason, counted(digits(count)));
  return make("details", {}, summary, make("ul", {}, items, rest));
}

function showOverview() {
  const shown = passing();
  const filtered = `${digits(shown.length)} of ${plural(facts.length, "fact")} pass the filters.`;
  byId("passing").textContent = shown.length < facts.length ? filtered : "";
  const mentioned = [...shown.map((fact) => fact.subject), ...shown.map((fact) => fact.object)];
  bars("top-entities", mentioned.filter((end) => end.type !== null), (entity) => [
    { href: linkTo(entity), "--colour": colourOf(entity) },
    dot(colourOf(entity)),
    named(nameOf(entity)),
  ]);
  bars("top-relations", shown.map((fact) => fact.predicate), (predicate) => [
    { href: "#facts", onclick: () => { byId("relation").value = predicate.id; } },
    named(predicate.label),
  ]);
  showSpread(shown.filter((fact) => !fact.copied));
}

function bars(id, keys, describe) {
  const top = tally(keys).slice(0, BARS_LISTED);
  fill(id, top.map(([key, count]) => {
    const [settings, ...children] = describe(key);
    const bar = { class: "bar", "--share": percent(count / top[0][1]), ...settings };
    return make("li", {}, make("a", bar, children, counted(digits(count))));
  }), "No facts.");
}

function showSpread(extracted) {
  const binOf = (fact) => Math.floor(Math.min(points(fact.confidence), 99) / BIN) * BIN;
  const counts = new Map(tally(extracted.map(binOf)));
  const most = Math.max(1, ...counts.values());
  const brief = new Intl.NumberFormat("en", { notation: "compact" });
  const columns = [];
  for (let from = Math.min(50, Number(byId("confidence").min)); from < 100; from += BIN) {
    const count = counts.get(from) ?? 0;
    const title = `${from}% to ${from + BIN}%: ${plural(count, "fact")}`;
    const parts = [count && brief.format(count), make("i", {}), make("span", {}, `${from}%`)];
    columns.push(make("li", { title, "--share": percent(count / most) }, parts));
  }
  byId("spread").replaceChildren(...columns);
}
