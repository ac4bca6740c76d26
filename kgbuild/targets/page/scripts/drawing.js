// The picture of the facts that are listed. It is part of the page, and scrolls like the rest.

const MOST_DRAWN = 300;
const LEAST_ZOOM = 0.85; // labels of 13 px stay above 11 px; what does not fit then scrolls
const MOST_ZOOM = 1.15;

let picture = { width: 0, height: 0, facts: new Set() };
let zoom = 1;

function roomToDraw() {
  const { clientWidth, clientHeight } = byId("drawing");
  const isNarrow = matchMedia("(max-width: 800px)").matches; // where the drawing is as high as it needs
  return { width: clientWidth - (isNarrow ? 12 : 32), height: isNarrow ? Infinity : clientHeight - 32 };
}

/** `roots` are the entities to start from. The chosen one is drawn even if it has no fact. */
function draw(wanted, roots, oneWay) {
  const facts = new Set([...new Set(wanted)].slice(0, MOST_DRAWN));
  const isDrawn = (entity) => [view.entity, oneWay && view.to].includes(entity)
    || entity.facts.some((fact) => facts.has(fact));
  const room = roomToDraw();
  const { nodes, sizes, width, height } = bestLayout(facts, roots.filter(isDrawn), room, oneWay);
  const lanes = nodes.flatMap((node) => node.rows).flatMap((row) => lanesOf(row, sizes));
  picture = { width, height, facts };
  dressed(byId("picture"), { "--card-width": `${sizes.card}px`, "--lane-width": `${sizes.lane}px` }, []);
  byId("picture").replaceChildren(
    shape("svg", { width, height }, lanes.map(line)),
    ...lanes.map(laneLabel),
    ...nodes.map((node) => card(node, facts)),
  );
  // A picture that is too high for any zoom scrolls at its full size.
  const toFit = Math.min(room.width / width, room.height / height);
  setZoom(Math.min(MOST_ZOOM, toFit < LEAST_ZOOM ? Math.max(LEAST_ZOOM, Math.min(1, room.width / width)) : toFit));
  centre(byId("picture").querySelector(".chosen"));
  markOpenFact();
  const rest = new Set(wanted).size - facts.size;
  byId("drawing").ariaLabel = `${plural(facts.size, "fact")} drawn. The list of facts holds them as text.`;
  byId("hint").textContent = [
    rest ? `The drawing stops at ${MOST_DRAWN} facts. ${digits(rest)} more are in the lists.`
      : "Choose a line for its evidence, or an entity to expand it.",
    zoom > toFit + 0.02 ? "Scroll to see the rest." : "",
  ].join(" ");
}

/** The roomy layout, unless a tighter one shows much more at once. */
function bestLayout(facts, roots, room, oneWay) {
  if (room.width < 500) return arrange(facts, roots, room.width, NARROW, true);
  const seen = ({ width, height }) => Math.min(1, room.width / LEAST_ZOOM / width) ** 2
    * Math.min(1, room.height / LEAST_ZOOM / height);
  const [wide, tight] = [WIDE, TIGHT].map((sizes) => arrange(facts, roots, room.width / LEAST_ZOOM, sizes, oneWay));
  return seen(tight) > 1.1 * seen(wide) ? tight : wide;
}

function lanesOf(row, { card, lane, bend }) {
  const { node, other, facts, side, y, back } = row;
  const edge = node.x + (side * card) / 2;
  const [start, end] = [edge + side * bend, edge + side * (bend + lane)];
  const curve = (x0, y0, x1, y1) => `C${(x0 + x1) / 2},${y0} ${(x0 + x1) / 2},${y1} ${x1},${y1}`;
  let top = y - lanesAbove(row);
  return facts.map((fact) => {
    // The relation stands above the line, and the role or sum below it.
    const level = top + roomAbove(fact);
    top += laneRoom(fact);
    const turn = end + side * bend;
    const onward = back
      ? `C${turn},${level} ${turn},${back.y} ${end},${back.y} H${start} ${curve(start, back.y, edge, other.y)}`
      : curve(end, level, turn, other.y);
    const path = `M${edge},${node.y} ${curve(edge, node.y, start, level)} H${end} ${onward}`;
    const [tip, heading] = fact.subject === node.end ? [end + side * 3, side] : [start - side * 3, -side];
    const arrow = `M${tip},${level} l${-8 * heading},-4 v8 z`;
    return { fact, path, arrow, x: (start + end) / 2, y: level };
  });
}

const drawnFact = (fact, kind) => ({
  class: [kind, ...["known", "ended", "conflict"].filter((state) => fact[state])].join(" "),
  "data-drawn": fact.id,
  onclick: () => openFact(fact),
});

const line = ({ fact, path, arrow }) => shape(
  "g",
  drawnFact(fact, "line"),
  shape("path", { d: path, "stroke-width": Math.min(3, 1.3 + 0.5 * Math.log2(fact.support || 1)) }),
  shape("path", { d: arrow, class: "arrow" }),
);

function laneLabel({ fact, x, y }) {
  const text = (words, kind) => make("span", { class: `label ${kind}`, "--lines": laneLines(words) }, words);
  const title = [sentenceOf(fact), ...fact.spells.map((spell) => spellLine(spell).textContent)].join("\n");
  const settings = { ...drawnFact(fact, "lane"), title, "--x": `${x}px`, "--y": `${y}px` };
  return make("div", settings, text(fact.predicate.label, "relation"), laneNote(fact) && text(laneNote(fact), "note"));
}

function card({ end, fact, x, y }, drawn) {
  const isValue = end.type === null;
  const more = isValue ? 0 : passing(end).filter((one) => !drawn.has(one)).length;
  const kind = (isValue && "value") || (end === view.entity && "chosen") || (view.tab === "paths" && end === view.to && "goal") || "";
  const settings = { class: `card ${kind}`, title: nameOf(end), "--colour": colourOf(end), "--x": `${x}px`, "--y": `${y}px` };
  return make(
    "div",
    { ...settings, onclick: () => (isValue ? openFact(fact) : expand(end)) },
    make("span", { class: "label", "--lines": cardLines(end) }, shortened(nameOf(end), 80)),
    more && make("span", { class: "undrawn" }, `+${briefly(more)}`),
  );
}

function markOpenFact() {
  for (const part of byId("picture").querySelectorAll("[data-drawn]")) {
    part.classList.toggle("open", Number(part.dataset.drawn) === view.fact?.id);
  }
  const lane = byId("picture").querySelector(".lane.open");
  if (!lane) return;
  const [own, whole] = [lane, byId("drawing")].map((one) => one.getBoundingClientRect());
  const isSeen = own.top - LINE > whole.top && own.bottom + LINE < whole.bottom
    && own.left > whole.left && own.right < whole.right;
  if (!isSeen) centre(lane);
}

/** Scrolls the drawing alone, where `scrollIntoView` would move the page too. */
function centre(element) {
  const frame = byId("drawing");
  if (!element) return frame.scrollTo(0, 0);
  const [own, whole] = [element, frame].map((one) => one.getBoundingClientRect());
  frame.scrollBy(own.x + own.width / 2 - whole.x - whole.width / 2, own.y + own.height / 2 - whole.y - whole.height / 2);
}

function setZoom(level) {
  const frame = byId("drawing");
  const middle = (from, seen, whole) => (from + seen / 2) / whole;
  const x = middle(frame.scrollLeft, frame.clientWidth, frame.scrollWidth);
  const y = middle(frame.scrollTop, frame.clientHeight, frame.scrollHeight);
  zoom = Math.max(0.1, Math.min(3, level));
  const size = { "--width": `${picture.width * zoom}px`, "--height": `${picture.height * zoom}px` };
  dressed(byId("extent"), { "--zoom": zoom, ...size }, []);
  frame.scrollTo(x * frame.scrollWidth - frame.clientWidth / 2, y * frame.scrollHeight - frame.clientHeight / 2);
}

function setUpDrawing(onResize) {
  const frame = byId("drawing");
  byId("zoom-in").onclick = () => setZoom(zoom * 1.3);
  byId("zoom-out").onclick = () => setZoom(zoom / 1.3);
  byId("fit").onclick = () => {
    const { width, height } = roomToDraw();
    setZoom(Math.min(MOST_ZOOM, width / picture.width, height / picture.height));
  };
  frame.onwheel = (event) => { // a pinch on a touchpad arrives as this
    if (!event.ctrlKey) return;
    event.preventDefault();
    setZoom(zoom * Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100));
  };
  let dragged = 0; // pixels
  frame.onpointerdown = () => { dragged = 0; };
  byId("extent").onpointermove = ({ pointerType, buttons, movementX, movementY }) => {
    if (pointerType !== "mouse" || buttons !== 1) return;
    dragged += Math.hypot(movementX, movementY);
    frame.scrollBy(-movementX, -movementY);
  };
  frame.addEventListener("click", (event) => dragged > 6 && event.stopPropagation(), { capture: true });
  let width = innerWidth; // a phone's height changes whenever its address bar slides away
  addEventListener("resize", () => {
    if (width !== innerWidth) onResize();
    width = innerWidth;
  });
}
