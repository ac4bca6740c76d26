// The picture of the facts that were asked for. Cytoscape draws it.

function drawingStyle() {
  const page = getComputedStyle(document.documentElement);
  const colour = (name) => page.getPropertyValue(`--${name}`).trim();
  const text = {
    label: "data(label)",
    "font-family": page.fontFamily,
    "text-background-color": colour("ground"),
    "text-background-opacity": 0.9,
    "text-background-padding": 2,
    "text-background-shape": "roundrectangle",
    "min-zoomed-font-size": 4,
  };
  const rules = {
    node: {
      ...text, width: "data(size)", height: "data(size)", "background-color": "data(colour)",
      color: colour("ink"), "font-size": 14, "font-weight": 500, "text-valign": "bottom",
      "text-margin-y": 8, "text-wrap": "wrap", "text-max-width": 120, "text-events": "yes",
    },
    "node[?value]": { shape: "round-rectangle", color: colour("soft"), "font-weight": 400 },
    "node.more": {
      "border-width": 6, "border-color": "data(colour)", "border-opacity": 0.25,
      "border-position": "outside",
    },
    "node.label-above": { "text-valign": "top", "text-margin-y": -8 },
    "node.chosen": { "font-size": 16, "font-weight": 700 },
    edge: {
      ...text, width: "data(width)", "curve-style": "bezier", "control-point-step-size": 42,
      "line-color": colour("edge"), "target-arrow-color": colour("edge"),
      "target-arrow-shape": "triangle", "arrow-scale": 0.9, color: colour("soft"),
      "font-size": 12, "text-rotation": "autorotate", "text-events": "yes",
    },
    "edge[?known]": { "line-style": "dashed" },
    "edge.marked": {
      width: 3, color: colour("accent"), "font-weight": 700, "z-index": 1,
      "line-color": colour("accent"), "target-arrow-color": colour("accent"),
    },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}

// Two people born on one day are not neighbours, so each fact has a value of its own.
const nodeId = (end, fact) => (end.type === null ? `value-${fact.id}` : `entity-${end.id}`);

function nodeData(end, fact) {
  const value = end.type === null;
  const size = value ? 12 : Math.min(44, 16 + 5 * Math.log2(end.facts.length));
  const label = shortened(nameOf(end), 36);
  return { id: nodeId(end, fact), label, size, value, colour: colourOf(end) };
}

function edgeData(fact) {
  return {
    id: `fact-${fact.id}`,
    source: nodeId(fact.subject, fact),
    target: nodeId(fact.object, fact),
    label: shortened(fact.predicate.label, 24),
    width: Math.min(3, 1.2 + 0.5 * Math.log2(fact.support || 1)),
    known: fact.known,
  };
}

class Drawing {
  #cy;
  #meaning = new Map(); // an element's id to its entity or fact

  constructor({ onEntity, onFact }) {
    const container = byId("drawing");
    const settings = { minZoom: 0.1, maxZoom: 3, autounselectify: true, boxSelectionEnabled: false };
    const cy = this.#cy = cytoscape({ container, style: drawingStyle(), ...settings });
    cy.on("tap", "node, edge", ({ target }) => {
      const act = target.isNode() && !target.data("value") ? onEntity : onFact;
      act(this.#meaning.get(target.id()));
    });
    cy.on("mouseover mouseout", "node, edge", ({ type }) => {
      container.style.cursor = type === "mouseover" ? "pointer" : "";
    });
    cy.on("resize", () => this.#fit());
    matchMedia("(prefers-color-scheme: dark)").onchange = () => cy.style(drawingStyle());
    const centre = () => ({ x: cy.width() / 2, y: cy.height() / 2 });
    const zoom = (by) => cy.zoom({ level: cy.zoom() * by, renderedPosition: centre() });
    byId("zoom-in").onclick = () => zoom(1.3);
    byId("zoom-out").onclick = () => zoom(1 / 1.3);
    byId("fit").onclick = () => this.#fit();
  }

  /** Nodes that are already drawn start from where they are. */
  show(shown, chosen) {
    const cy = this.#cy;
    const wanted = new Map();
    const want = (data, meaning) => wanted.set(data.id, { data, meaning });
    if (chosen) want(nodeData(chosen), chosen);
    for (const fact of shown) {
      for (const end of [fact.subject, fact.object]) {
        want(nodeData(end, fact), end.type === null ? fact : end);
      }
      want(edgeData(fact), fact);
    }
    this.#meaning = new Map([...wanted].map(([id, { meaning }]) => [id, meaning]));
    cy.elements().filter((element) => !wanted.has(element.id())).remove();
    const missing = [...wanted.values()].filter(({ data }) => cy.$id(data.id).empty());
    const fresh = cy.add(missing.map(({ data }) => ({ data }))).nodes();
    for (const node of cy.nodes("[!value]")) {
      const entity = this.#meaning.get(node.id());
      node.toggleClass("chosen", entity === chosen);
      node.toggleClass("more", passing(entity).some((fact) => !shown.has(fact)));
    }
    cy.resize(); // it may have been hidden
    if (fresh.length) arrange(cy, fresh);
    this.#fit();
    const label = `${plural(shown.size, "fact")} drawn. The list of facts holds them as text.`;
    byId("drawing").setAttribute("aria-label", label);
  }

  clear() {
    this.#cy.elements().remove();
  }

  mark(fact) {
    this.#cy.edges().removeClass("marked");
    if (fact) this.#cy.$id(`fact-${fact.id}`).addClass("marked");
  }

  #fit() {
    this.#cy.fit(undefined, this.#cy.width() < 600 ? 12 : 44);
    if (this.#cy.zoom() > 1.2) this.#cy.zoom(1.2).center();
  }
}
