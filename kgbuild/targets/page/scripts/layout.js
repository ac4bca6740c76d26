// Where nodes go. The same clicks always give the same picture.

const SPACING = 190;
const FORCES = {
  name: "cose", animate: false, fit: false, numIter: 300, initialTemp: 100, componentSpacing: 120,
  idealEdgeLength: () => 100, nodeRepulsion: () => 400000, edgeElasticity: () => 100,
};

/** New nodes start in a fan around the node that they hang from, facing away from its own. */
function seed(fresh) {
  const waiting = new Set(fresh);
  const queue = fresh.cy().nodes().difference(fresh).map((node) => [node]);
  const golden = Math.PI * (3 - Math.sqrt(5));
  for (let islands = 0; waiting.size;) {
    if (!queue.length) {
      const [node] = waiting;
      waiting.delete(node);
      place(node, { x: 0, y: 0 }, islands * golden, SPACING * Math.sqrt(islands++));
      queue.push([node]);
    }
    const [node] = queue.shift();
    const around = node.neighborhood("node");
    const children = around.filter((other) => waiting.has(other));
    const behind = around.difference(children)[0]?.position();
    const { x, y } = node.position();
    const facing = behind ? Math.atan2(y - behind.y, x - behind.x) : -Math.PI / 2;
    const sweep = Math.PI * (behind ? 1.2 : 2);
    children.forEach((child, n) => {
      waiting.delete(child);
      // In a crowded fan every other node stands further out, so that their labels miss.
      const distance = Math.max(SPACING, 13 * children.length) + (children.length > 9) * (n % 2) * 48;
      place(child, { x, y }, facing + sweep * ((n + 0.5) / children.length - 0.5), distance);
      queue.push([child]);
    });
  }
}

function place(node, { x, y }, angle, distance) {
  node.position({ x: x + distance * Math.cos(angle), y: y + distance * Math.sin(angle) });
}

function arrange(cy, fresh) {
  const star = cy.nodes().filter((node) => node.neighborhood("node").length > 1).length <= 1
    && cy.elements().components().length === 1;
  // A star is best left as the fan that it starts as: forces would pull some of its leaves in.
  seed(star ? cy.nodes().sort((a, b) => b.degree() - a.degree()) : fresh);
  if (!star) cy.layout(FORCES).run();
  const { w, h } = cy.nodes().boundingBox();
  const stretch = Math.max(1, Math.min(1.4, (0.9 * cy.width()) / cy.height() / (w / h)));
  cy.nodes().positions((node) => ({ x: node.position("x") * stretch, y: node.position("y") }));
  for (const node of cy.nodes()) {
    const lower = node.neighborhood("node").filter((o) => o.position("y") > node.position("y"));
    node.toggleClass("label-above", 2 * lower.length > node.neighborhood("node").length);
  }
}
