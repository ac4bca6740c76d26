// Where things go in the drawing. Entities stand in columns, by their distance from a root, and each
// fact has a lane of its own between two columns. So no label can cover another, or a line, and the
// same facts always give the same picture.

const WIDE = { card: 132, lane: 150, bend: 30 }; // widths, in pixels
const TIGHT = { card: 118, lane: 140, bend: 18 };
const NARROW = { card: 104, lane: 140, bend: 12 };
const LINE = 15; // heights
const LANE_GAP = 14;
const CARD_ROOM = 52;
const MOST_ABOVE = 320; // of a long fan, so that its start is on screen with its entity
const ISLAND_GAP = 14;

const total = (items, size) => items.reduce((sum, item) => sum + size(item), 0);

/** Each fact has a value of its own: two people born on one day are not neighbours. */
function nodesOf(facts, roots) {
  const nodes = new Map();
  const nodeOf = (end, fact) => {
    const key = end.type === null ? fact : end;
    if (!nodes.has(key)) nodes.set(key, { end, fact, links: new Map(), rows: [] });
    return nodes.get(key);
  };
  const first = roots.map((entity) => nodeOf(entity));
  for (const fact of facts) {
    const [from, to] = [nodeOf(fact.subject, fact), nodeOf(fact.object, fact)];
    if (!from.links.has(to)) from.links.set(to, []);
    to.links.set(from, from.links.get(to));
    from.links.get(to).push(fact);
  }
  return new Set([...first, ...[...nodes.values()].sort((a, b) => b.links.size - a.links.size)]);
}

/** Gives each node its depth and its rows: the facts that lead on from it to one other node. */
function grow(root) {
  root.depth = 0;
  const [reached, done] = [[root], new Set()];
  for (const node of reached) {
    for (const [other, facts] of node.links) {
      if (done.has(other)) continue;
      const row = { node, other, facts, isChild: other.depth === undefined };
      node.rows.push(row);
      if (row.isChild) {
        Object.assign(other, { depth: node.depth + 1, branch: node.branch ?? row });
        reached.push(other);
      } else if (other.depth === node.depth) { // the line turns, and comes back in a bare lane
        other.rows.push(row.back = { node: other, facts: [] });
      }
    }
    done.add(node);
  }
  return reached;
}

/** The root's rows, in groups that no fact joins. A group must stay on one side. */
function groupsOf(root, nodes) {
  const groups = new Map(root.rows.map((row) => [row, [row]]));
  for (const { node, other } of nodes.slice(1).flatMap((one) => one.rows)) {
    const [own, far] = [groups.get(node.branch), groups.get(other?.branch)];
    if (!far || own === far) continue;
    own.push(...far);
    for (const row of far) groups.set(row, own);
  }
  return [...new Set(groups.values())];
}

/** What stands below a fact's line: of its latest spell, the role, the sum or the time. */
function laneNote({ spells, ended }) {
  const rank = (one) => `${Number(!one.ended && !one.end)} ${one.start ?? one.date ?? one.end ?? ""}`;
  const spell = spells.reduce((best, one) => (rank(one) > rank(best) ? one : best), spells[0] ?? {});
  const time = (spell.end && `until ${spell.end}`) || (spell.start && `from ${spell.start}`) || spell.date;
  return spell.role || sumOf(spell.amount, briefly) || time || (ended ? "ended" : "");
}

// The style cuts each text to the lines that are kept for it here.
const laneLines = (text) => Math.min(2, Math.ceil(text.length / 23));
const cardLines = (end) => (nameOf(end).length > 24 ? 3 : 2);
const roomAbove = (fact) => LINE * laneLines(fact.predicate.label) + LANE_GAP / 2;
const laneRoom = (fact) => roomAbove(fact) + LINE * laneLines(laneNote(fact)) + LANE_GAP / 2;
const lanesRoom = (row) => total(row.facts, laneRoom) || LANE_GAP;
const cardRoom = (node) => CARD_ROOM + LINE * (cardLines(node.end) - 2);
const nodeRoom = (node) => Math.max(cardRoom(node), total(node.rows, rowRoom));
const above = (room) => Math.min(room / 2, MOST_ABOVE);
// A single fact's line runs straight into its entity. Several stand evenly around it.
const lanesAbove = (row) => (row.facts.length === 1 ? roomAbove(row.facts[0]) : lanesRoom(row) / 2);

/** Also notes how much of the room is above the row's own level. */
function rowRoom(row) {
  if (row.room) return row.room;
  const beyond = row.isChild ? nodeRoom(row.other) : 0;
  row.above = Math.max(lanesAbove(row), above(beyond));
  row.room = row.above + Math.max(lanesRoom(row) - lanesAbove(row), beyond - above(beyond));
  return row.room;
}

/** `side` is 1 for rows on the right, and -1 for rows on the left. */
function placeRows(rows, top, side, pitch) {
  for (const row of rows) {
    Object.assign(row, { side, y: top + row.above });
    if (row.isChild) {
      Object.assign(row.other, { x: side * row.other.depth * pitch, y: row.y });
      placeRows(row.other.rows, row.y - above(total(row.other.rows, rowRoom)), side, pitch);
    }
    top += row.room;
  }
}

/** Places one island around its root, and gives the box that it fills. */
function placeIsland(nodes, twoSided, { card, lane, bend }) {
  const [root] = nodes;
  const sides = [[], []];
  for (const group of groupsOf(root, nodes)) {
    const isLeft = twoSided && total(sides[1], rowRoom) < total(sides[0], rowRoom);
    sides[Number(isLeft)].push(...group);
  }
  Object.assign(root, { x: 0, y: 0 });
  const rooms = sides.map((rows) => total(rows, rowRoom));
  sides.forEach((rows, n) => placeRows(rows, -above(rooms[n]), n ? -1 : 1, card + lane + 2 * bend));
  const turns = nodes.flatMap((node) => node.rows.filter((row) => row.back))
    .map((row) => row.node.x + row.side * (lane + 2 * bend));
  const xs = [...nodes.map((node) => node.x), ...turns];
  const top = -Math.max(cardRoom(root) / 2, ...rooms.map(above));
  const bottom = Math.max(cardRoom(root) / 2, ...rooms.map((room) => room - above(room)));
  const [left, right] = [Math.min(...xs) - card / 2, Math.max(...xs) + card / 2];
  return { nodes, left, top, width: right - left, height: bottom - top };
}

/** Islands go in rows from the top, each into the highest place that is wide enough. */
function pack(boxes, room) {
  const placed = [];
  for (const box of boxes) {
    const topAt = (x) => Math.max(0, ...placed
      .filter((other) => other.x < x + box.width && x < other.x + other.width)
      .map((other) => other.y + other.height + ISLAND_GAP));
    const starts = new Set([0, ...placed.map((other) => other.x + other.width + 2 * ISLAND_GAP)]);
    const free = [...starts].filter((x) => !x || x + box.width <= room).map((x) => ({ x, y: topAt(x) }));
    placed.push({ ...box, ...free.sort((a, b) => a.y - b.y || a.x - b.x)[0] });
  }
  for (const { nodes, x, y, left, top } of placed) {
    for (const node of nodes) {
      node.x += x - left;
      for (const part of [node, ...node.rows]) part.y += y - top;
    }
  }
  const reach = (end) => Math.max(0, ...placed.map(end));
  return { width: reach((box) => box.x + box.width), height: reach((box) => box.y + box.height) };
}

/** `room` is the width that can be seen at once. `oneWay` keeps all to the right of each root. */
function arrange(facts, roots, room, sizes, oneWay) {
  const islands = [];
  for (const node of nodesOf(facts, roots)) if (node.depth === undefined) islands.push(grow(node));
  const boxes = islands.map((nodes) => {
    const plain = placeIsland(nodes, false, sizes);
    if (oneWay || nodes[0].rows.length < 3) return plain;
    const spread = placeIsland(nodes, true, sizes);
    return spread.width <= Math.max(room, plain.width) ? spread : placeIsland(nodes, false, sizes);
  });
  return { nodes: islands.flat(), sizes, ...pack(boxes, room) };
}
