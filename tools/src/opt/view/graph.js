// Drawing a region's control flow in layers, from the entry down. Nothing here recurses, so size is no danger.

const BLOCK_HEIGHT = 38;
const LAYER_HEIGHT = 74;
const SPACING = 14;
const MARGIN = 24;
/** A long edge bends once in each layer that it crosses, until there are this many bends. Later ones go straight. */
const MOST_BENDS = 30000;

/** @typedef {{width: number, x: number, layer: number, above: Spot[], below: Spot[]}} Spot A block, or a bend in an edge. */

/** The blocks so that each comes before its successors, except along the edges that close loops. @param {Block[]} blocks */
function reversePostOrder(blocks) {
  const seen = new Uint8Array(blocks.length);
  const order = [];
  blocks.forEach((_, root) => {
    const path = seen[root] ? [] : [[root, blocks[root][3].length]];
    seen[root] = 1;
    while (path.length > 0) {
      const step = path.at(-1);
      const next = blocks[step[0]][3][--step[1]];
      if (next === undefined) order.push(path.pop()[0]);
      else if (!seen[next]) {
        seen[next] = 1;
        path.push([next, blocks[next][3].length]);
      }
    }
  });
  return order.reverse();
}

/** @param {string} label */
const shortLabel = (label) => ([...label].length > 24 ? `${[...label].slice(0, 23).join("")}…` : label);

/** Gives each block a spot, and each edge the spots that it passes, from top to bottom. @param {Block[]} blocks */
function makeLayers(blocks) {
  const order = reversePostOrder(blocks);
  const rank = [];
  order.forEach((block, position) => (rank[block] = position));
  const columns = (label) => [...shortLabel(label)].reduce((sum, character) => sum + (character > "\u2e7f" ? 2 : 1), 0);
  const spots = blocks.map(([, label]) => ({ width: Math.max(columns(label), 7) * 7.3 + 16, x: 0, layer: 0, above: [], below: [] }));
  const edges = order.flatMap((from) => [...new Set(blocks[from][3])].map((to) => ({ from, to, isBack: rank[to] <= rank[from] })));
  for (const { from, to, isBack } of edges) if (!isBack) spots[to].layer = Math.max(spots[to].layer, spots[from].layer + 1);
  const layers = [];
  const place = (spot) => ((layers[spot.layer] ??= []).push(spot), spot);
  order.forEach((block) => place(spots[block]));
  let bends = 0;
  for (const edge of edges) {
    const [top, bottom] = edge.isBack ? [spots[edge.to], spots[edge.from]] : [spots[edge.from], spots[edge.to]];
    edge.spots = [top];
    if (top === bottom) continue;
    const isRouted = (bends += bottom.layer - top.layer - 1) <= MOST_BENDS;
    for (let layer = top.layer + 1; isRouted && layer < bottom.layer; layer++) {
      edge.spots.push(place({ width: 0, x: 0, layer, above: [], below: [] }));
    }
    edge.spots.push(bottom);
    edge.spots.slice(1).forEach((spot, index) => (spot.above.push(edge.spots[index]), edge.spots[index].below.push(spot)));
  }
  return { spots, edges, layers };
}

/** Moves each spot of a layer towards its neighbours on one side, and keeps them apart. @param {Spot[]} layer @param {"above"|"below"} side */
function settle(layer, side) {
  for (const spot of layer) if (spot[side].length > 0) spot.x = spot[side].reduce((sum, other) => sum + other.x, 0) / spot[side].length;
  layer.sort((first, second) => first.x - second.x);
  // Spots that would overlap become a run, which stands where its members want to be on average.
  const runs = [];
  for (const spot of layer) {
    let run = { count: 1, width: spot.width + SPACING, left: spot.x - (spot.width + SPACING) / 2 };
    while (runs.length > 0 && runs.at(-1).left + runs.at(-1).width > run.left) {
      const before = runs.pop();
      const count = before.count + run.count;
      const left = (before.left * before.count + (run.left - before.width) * run.count) / count;
      run = { count, width: before.width + run.width, left };
    }
    runs.push(run);
  }
  let next = 0;
  for (let { count, left } of runs) {
    for (const spot of layer.slice(next, (next += count))) {
      spot.x = left + (spot.width + SPACING) / 2;
      left += spot.width + SPACING;
    }
  }
}

/** @param {string} tag @param {Object<string, string|number>} attributes @param {...(Node|string)} children */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {{spots: Spot[], isBack: boolean}} edge */
function edgePath({ spots, isBack }) {
  if (spots.length === 1) return `M${spots[0].x + spots[0].width / 2} ${spots[0].layer * LAYER_HEIGHT + 28}c22 12 22 -30 0 -18`;
  // An edge meets a block on the side that it comes from, so that several edges can be told apart.
  const meet = (spot, other) => spot.x + Math.max(-0.3, Math.min(0.3, (other.x - spot.x) / 400 + (isBack ? 0.12 : 0))) * spot.width;
  const points = spots.flatMap((spot, index) => {
    const [above, below, y] = [spots[index - 1], spots[index + 1], spot.layer * LAYER_HEIGHT];
    return [above && [meet(spot, above), y], below && [meet(spot, below), y + BLOCK_HEIGHT]].filter(Boolean);
  });
  if (isBack) points.reverse();
  const curve = ([x, y], index) => {
    const [fromX, fromY] = points[index];
    return `C${fromX} ${(fromY + y) / 2} ${x} ${(fromY + y) / 2} ${x} ${y}`;
  };
  return `M${points[0].join(" ")}${points.slice(1).map(curve).join("")}`;
}

/** The picture, whose `.block` groups are in the order of the blocks. @param {Graph} graph */
function drawGraph({ blocks }) {
  const { spots, edges, layers } = makeLayers(blocks);
  for (let round = 0; round < 4; round++) {
    if (round > 0) layers.toReversed().forEach((layer) => settle(layer, "below"));
    layers.forEach((layer) => settle(layer, "above"));
  }
  const left = layers.reduce((least, [first]) => Math.min(least, first.x - first.width / 2), Infinity) - MARGIN;
  const right = layers.reduce((most, layer) => Math.max(most, layer.at(-1).x + layer.at(-1).width / 2), -Infinity) + MARGIN;
  const height = (layers.length - 1) * LAYER_HEIGHT + BLOCK_HEIGHT + 2 * MARGIN;
  const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" };
  const picture = shape("svg", { viewBox: `${left} ${-MARGIN} ${right - left} ${height}` }, shape("marker", arrow, shape("path", { d: "M0 0L8 4L0 8z" })));
  for (const edge of edges) picture.append(shape("path", { class: edge.isBack ? "edge back" : "edge", d: edgePath(edge) }));
  blocks.forEach(([line, label, ops], index) => {
    const { x, width, layer } = spots[index];
    picture.append(
      shape(
        "g",
        { class: "block", transform: `translate(${x} ${layer * LAYER_HEIGHT})`, "data-line": line },
        shape("rect", { x: -width / 2, width, height: BLOCK_HEIGHT, rx: 4 }),
        shape("text", { y: 16 }, shortLabel(label)),
        shape("text", { y: 31 }, counted(ops, "op")),
      ),
    );
  });
  return picture;
}
