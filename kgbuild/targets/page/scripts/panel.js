// The text beside the drawing: an entity with its tabs, or the facts of the whole graph.

const ALIASES_SHOWN = 4;

function showPanel(paths) {
  const { entity, tab } = view;
  const body = {
    facts: () => factList(entity),
    timeline: () => timeline(entity),
    paths: () => pathList(entity, paths),
    correct: () => identityTab(entity),
  }[tab]();
  const whole = make("div", {}, about(entity), entity && tabs(), body);
  byId("panel").replaceChildren(whole);
  // A filter never closes the open fact, even one that it leaves out.
  if (view.fact && !whole.querySelector(`[data-fact="${view.fact.id}"]`)) {
    const heading = passes(entity)(view.fact) ? "Open fact" : "Open fact, which the filters leave out";
    (whole.querySelector("nav") ?? whole.firstChild).after(make("h3", {}, heading), factRow(view.fact));
  }
  showOpenFact();
}

const headingOfView = () => (view.entity ? nameOf(view.entity) : view.relation?.label ?? "All facts");

function about(entity) {
  const passed = passing(entity);
  const count = (number, text) => number && `${digits(number)} ${text}`;
  const counts = dotted(
    entity?.type,
    plural(passed.length, "fact"),
    count(passed.filter(PASSES.ended).length, "ended"),
    count(passed.filter(PASSES.conflict).length, "in conflict"),
    count((entity?.facts ?? facts).length - passed.length, "filtered out"),
  );
  return make(
    "div",
    { class: "about" },
    make("h2", { tabindex: -1 }, headingOfView()),
    make("p", {}, entity && dot(colourOf(entity)), counts),
    entity?.aliases.length && make("div", { class: "aliases soft" }, "Also ", cutList(
      entity.aliases,
      ALIASES_SHOWN,
      (alias, n) => make("span", {}, n && " · ", alias),
    )),
    entity && soft(entity.iri),
  );
}

const tabs = () => make("nav", { "aria-label": "About this entity" }, Object.entries(TABS).map(([tab, text]) => (
  make("a", { ...leadingTo({ tab, fact: null }), "aria-current": tab === view.tab }, text)
)));

/** Enough to reach the open fact, and the place to which the reader had scrolled. */
const rowsToMake = (open) => Math.max(open + ROWS_AT_ONCE, byId("panel").querySelectorAll(".fact").length + STEP);

function factList(entity) {
  const all = passing(entity);
  const many = view.expanded.get(entity);
  const [current, ended] = [PASSES.current, PASSES.ended].map((state) => all.slice(0, many).filter(state));
  const allEnded = all.filter(PASSES.ended).length;
  const list = (some) => longList(some, (fact) => factRow(fact), rowsToMake(some.indexOf(view.fact)));
  const share = ended.length < allEnded ? `${digits(ended.length)} of ${digits(allEnded)}` : digits(allEnded);
  return [
    list(current),
    ended.length && make("div", { id: "ended" }, make("h3", {}, "Ended", counted(share)), list(ended)),
    moreButtons(many, all.length, STEP, (count) => ({ expanded: new Map(view.expanded).set(entity, count) })),
  ];
}

/** The end of a list that is cut. `showing(count)` gives the change of view for so many items. */
function moreButtons(shown, all, step, showing) {
  return all > shown && make(
    "p",
    { class: "more" },
    make("span", { class: "soft" }, `The first ${digits(shown)} of ${digits(all)}`),
    all > shown + step && button("Show more", () => lengthen(showing(shown + step))),
    button(`Show all ${digits(all)}`, () => lengthen(showing(all))),
  );
}

/** The reader goes on from the first row that is new. */
function lengthen(changes) {
  const rows = () => [...byId("panel").querySelectorAll(".fact")];
  const before = new Set(rows().map((row) => row.dataset.fact));
  note(changes);
  render();
  rows().find((row) => !before.has(row.dataset.fact))?.firstChild.focus();
}
