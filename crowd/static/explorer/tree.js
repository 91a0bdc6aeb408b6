// The loaded part of a tree, and where its open branches lie. Nothing recurses, so any depth works.
export const CARD = { width: 184, height: 84 };
export const COLUMN = 224;
export const ROW = 96;

export class Tree {
  nodes = new Map();
  // What is open, parents first and top to bottom. A node's open slots follow its replies as one `vacancy`.
  placed = [];

  // Takes the server's rows, parents first.
  add(rows) {
    const grown = new Set();
    for (const row of rows) {
      const known = this.nodes.get(row.id);
      const parent = this.nodes.get(row.parent);
      const node = Object.assign(known ?? { replies: [], open: false }, row, { parent });
      if (known) continue;
      node.depth = parent ? parent.depth + 1 : 0;
      this.nodes.set(node.id, node);
      this.root ??= node;
      parent?.replies.push(node);
      grown.add(parent);
    }
    for (const parent of grown) parent?.replies.sort((a, b) => a.id - b.id);
  }

  // Opens a node, and then level after level while they are loaded and no wider than `widest`.
  unfold(node, widest) {
    node.open = true;
    for (let level = node.replies; level.length && !level.some(missing); ) {
      const next = level.flatMap((each) => each.replies);
      if (next.length > widest) break;
      for (const each of level) each.open = true;
      level = next;
    }
  }

  // Each leaf takes a row, and a parent lies midway between its first and last reply.
  layOut() {
    this.placed = [];
    let rows = 0;
    let columns = 0;
    for (const waiting = [this.root]; waiting.length; ) {
      const node = waiting.pop();
      const isOpen = node.open || !node.reply_count;
      node.below = isOpen ? [...node.replies] : [];
      if (isOpen && node.open_slots) node.below.push(vacancyOf(node));
      node.x = node.depth * COLUMN;
      node.firstRow = rows;
      if (!node.below.length) rows += 1;
      columns = Math.max(columns, node.depth);
      this.placed.push(node);
      for (const reply of node.below.toReversed()) waiting.push(reply);
    }
    for (const node of this.placed.toReversed()) {
      const [first, last] = [node.below[0], node.below.at(-1)];
      node.y = first ? (first.y + last.y) / 2 : (node.firstRow + 0.5) * ROW;
      node.rows = first ? last.firstRow + last.rows - node.firstRow : 1;
    }
    this.width = columns * COLUMN + CARD.width;
    this.height = rows * ROW;
  }

  // The next utterance up (-1) or down (1) in the same column.
  beside(node, step) {
    const column = this.placed.filter((each) => each.depth === node.depth && !each.vacancy);
    return column[column.indexOf(node) + step];
  }
}

// How many of a node's replies have not been loaded.
export const missing = (node) => Math.max(0, node.reply_count - node.replies.length);

export function lineTo(node) {
  const line = new Set();
  for (let each = node; each; each = each.parent) line.add(each);
  return line;
}

function vacancyOf(node) {
  return (node.slots ??= { id: `slots-${node.id}`, vacancy: true, parent: node, depth: node.depth + 1, replies: [] });
}
