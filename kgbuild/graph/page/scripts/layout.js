// Where nodes go. The same clicks always give the same picture.

const SPACING = 150;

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
    const facing = behind ? Math.atan2(y - behind.y, x - behind.x) : 0;
    const sweep = Math.PI * (behind ? 1.2 : 2);
    children.forEach((child, n) => {
      waiting.delete(child);
      place(child, { x, y }, facing + sweep * ((n + 0.5) / children.length - 0.5), SPACING);
      queue.push([child]);
    });
  }
}

function place(node, { x, y }, angle, distance) {
  node.position({ x: x + distance * Math.cos(angle), y: y + distance * Math.sin(angle) });
}

function arrange(cy, fresh) {
  seed(fresh);
  cy.layout({
    name: "cose",
    animate: false,
    fit: false,
    idealEdgeLength: () => 110,
    nodeRepulsion: () => 400000,
    edgeElasticity: () => 100,
    componentSpacing: 90,
    numIter: 300,
    initialTemp: 100,
  }).run();
}
