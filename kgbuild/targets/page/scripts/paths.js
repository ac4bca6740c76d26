// How two entities are linked: the shortest chains of facts, and those that are one step longer.

const MOST_PATHS = 2000; // two hubs can be linked in millions of ways

/** A path is a list of steps. A step has the entity that it leads `to`, and the `facts` that do so. */
function pathsBetween(from, to) {
  const filters = passes(from, to);
  const allowed = (fact) => fact.object.type !== null && filters(fact); // a date or a number links nothing
  const known = new Map();
  const stepsFrom = (entity) => {
    if (!known.has(entity)) known.set(entity, stepsAround(entity, allowed));
    return known.get(entity);
  };
  // How far each entity is from the goal, as far out as the start.
  const distance = new Map([[to, 0]]);
  for (const [entity, far] of distance) {
    if (far >= distance.get(from)) break;
    for (const fact of entity.facts) {
      const next = otherEnd(fact, entity);
      if (!distance.has(next) && allowed(fact)) distance.set(next, far + 1);
    }
  }
  const paths = [];
  const walk = (path, left) => {
    if (!left) return paths.push(path);
    for (const step of stepsFrom(path.at(-1)?.to ?? from)) {
      const isNew = step.to !== from && !path.some((earlier) => earlier.to === step.to);
      const canArrive = step.to === to ? left === 1 : distance.get(step.to) < left;
      if (paths.length < MOST_PATHS && canArrive && isNew) walk([...path, step], left - 1);
    }
  };
  if (from !== to && distance.has(from)) for (const more of [0, 1]) walk([], distance.get(from) + more);
  // A link through an entity with few facts says more than one through a stock exchange.
  const crowd = (path) => path.reduce((sum, step) => sum + Math.log(step.to.facts.length), 0);
  return paths.sort((a, b) => a.length - b.length || crowd(a) - crowd(b));
}

function stepsAround(entity, allowed) {
  const steps = new Map();
  for (const fact of entity.facts.filter(allowed)) {
    const to = otherEnd(fact, entity);
    if (!steps.has(to)) steps.set(to, { to, facts: [] });
    steps.get(to).facts.push(fact);
  }
  return [...steps.values()];
}

function pathItem(path) {
  const through = path.slice(0, -1).map((step) => shortened(nameOf(step.to), 60)).join(" → ");
  const row = (fact) => factRow(fact, [statement(fact), spellLines(fact)]);
  const heading = make("h3", {}, through ? `Through ${through}` : "Directly", counted(plural(path.length, "step")));
  return make("div", { class: "path" }, heading, path.flatMap((step) => step.facts).map(row));
}

function pathList(entity, paths) {
  const choose = finder("path-to", "Find paths to…", (to) => go({ to, paths: PATHS_STEP, fact: null }), entity);
  if (!view.to) return make("div", { class: "aside" }, choose, soft("Choose an entity to see what links the two."));
  const count = paths.length < MOST_PATHS ? plural(paths.length, "path") : `The first ${digits(MOST_PATHS)} paths`;
  const goal = make("a", leadingTo(startingAt(view.to)), nameOf(view.to));
  const none = byId("reset").hidden ? "No path" : "With these filters, no path";
  return [
    make("div", { class: "aside" }, choose, make("p", { id: "path-count" }, paths.length ? count : none, " to ", goal)),
    longList(paths.slice(0, view.paths), pathItem, rowsToMake(0)),
    moreButtons(view.paths, paths.length, PATHS_STEP, (many) => ({ paths: many })),
  ];
}
