// Shows the view, and moves from one view to the next.

let paths = []; // of the view, while its tab shows them

function render() {
  const { page, entity, tab, to } = view;
  showFilters();
  for (const name of ["overview", "explore", "corrections"]) byId(name).hidden = page !== name;
  const links = {
    overview: [NOWHERE, page === "overview"],
    facts: [startingAt(null), page === "explore" && !entity],
    corrections: [{ ...NOWHERE, page: "corrections" }, page === "corrections"],
  };
  for (const [name, [target, isHere]] of Object.entries(links)) {
    dressed(byId(`to-${name}`), { ...leadingTo(target), "aria-current": isHere }, []);
  }
  const subject = { explore: headingOfView(), corrections: "Corrections" }[page];
  document.title = dotted(subject, graphTitle, "kgbuild").join("");
  if (page === "overview") showOverview();
  if (page !== "explore") return;
  paths = tab === "paths" && to ? pathsBetween(entity, to) : [];
  showPanel(paths);
  drawView();
}

function drawView() {
  const { entity, tab, to, fact, expanded } = view;
  if (tab === "paths" && to) {
    const steps = paths.slice(0, view.paths).flat();
    return draw(steps.flatMap((step) => step.facts), [entity, to], true);
  }
  const shown = [...expanded.keys()].flatMap(shownFor);
  const open = fact && passes(entity)(fact) ? [fact] : [];
  // Where not all can be drawn, the open fact and the chosen entity's come first.
  const wanted = shown.length < MOST_DRAWN ? [...shown, ...open] : [...open, ...shownFor(entity), ...shown];
  draw(wanted, [...expanded.keys()].filter(Boolean), false);
}

function drawOpenFact() {
  if (view.fact && !picture.facts.has(view.fact)) drawView();
  else markOpenFact();
}

/** A new view starts at its top, or at its open fact. */
function arrive(unknown = new Map()) {
  openProof = null;
  byId("panel").replaceChildren();
  byId("unknown").replaceChildren(...[...unknown].map(unknownNotice));
  byId("show-filters").ariaExpanded = "false";
  render();
  for (const frame of [window, byId("panel"), byId(view.page)]) frame.scrollTo(0, 0);
  const asks = view.tab === "paths" && !view.to;
  (asks ? byId("path-to") : byId(view.page).querySelector("h2[tabindex]"))?.focus({ preventScroll: true });
  revealOpenFact();
}

function unknownNotice([text, kind]) {
  const name = text.split(/[/#]/).at(-1).replace(/[~.].*/, "").replaceAll("_", " ");
  const near = kind === "entity" ? search(name).slice(0, 3) : [];
  const links = near.map((entity) => make("a", leadingTo(startingAt(entity)), nameOf(entity)));
  const said = `Unknown ${kind}: this page does not hold ${shortened(text, 300)}.`;
  return make("p", { class: "notice" }, said, links.length && [" Did you mean ", dotted(...links), "?"]);
}

function followAddress() {
  const [read, unknown] = readAddress(location.hash);
  view = read;
  arrive(unknown);
}

/** Choose an entity, and add its facts to the drawing. If it is already chosen, add more of them. */
function expand(entity) {
  const onPaths = view.tab === "paths" && view.to;
  const expanded = new Map(onPaths ? [] : view.expanded);
  const shown = expanded.get(entity) ?? 0;
  if (!shown || (entity === view.entity && shown < passing(entity).length)) expanded.set(entity, shown + STEP);
  go({ ...startingAt(entity), expanded });
}

/** From the drawing. The panel turns to an entity that lists the fact. */
function openFact(fact) {
  const row = byId("panel").querySelector(`[data-fact="${fact.id}"]`);
  if (!row) {
    const owner = [view.entity, ...view.expanded.keys()].find((one) => shownFor(one).includes(fact));
    const isOnPath = view.tab === "paths" && view.to;
    return go(isOnPath || owner === undefined ? { fact } : { entity: owner, tab: "facts", fact });
  }
  note({ fact });
  showOpenFact(row);
  markOpenFact();
  revealOpenFact();
}

history.scrollRestoration = "manual";
setUpFilters(render);
setUpOverview();
setUpSearch((entity) => go(startingAt(entity)));
setUpMarks();
setUpDrawing(() => view.page === "explore" && drawView());
addEventListener("popstate", followAddress);
addEventListener("pageshow", showFilters); // a browser may have put old values back into the controls
followAddress();
