// A card for each utterance in sight. The rest of the tree has no elements, however much of it is open.
import { CARD, missing } from "./tree.js";

export class Cards {
  #shown = new Map();

  constructor(layer, acts) {
    Object.assign(this, { layer, acts });
  }

  // Has every card made again at the next draw.
  forget() {
    this.#shown.clear();
    this.layer.replaceChildren();
  }

  nodeOf(target) {
    return [...this.#shown].find(([, card]) => card.contains(target))?.[0];
  }

  draw(tree, camera, selected, line) {
    // The selected one stays even out of sight, for a screen reader to name.
    const wanted = new Set([selected, ...(camera.showsCards ? tree.placed.filter((node) => inSight(node, camera)) : [])]);
    for (const [node, card] of this.#shown) {
      if (wanted.has(node)) continue;
      card.remove();
      this.#shown.delete(node);
    }
    for (const node of wanted) {
      if (!this.#shown.has(node)) this.#shown.set(node, this.layer.appendChild(this.#make(node)));
      const card = this.#shown.get(node);
      const top = camera.middle(node) - (CARD.height * camera.scale) / 2;
      card.style.transform = `translate(${Math.round(camera.left(node))}px, ${Math.round(top)}px) scale(${camera.scale})`;
      card.classList.toggle("on-line", line.has(node));
      card.ariaSelected = node === selected;
    }
    this.layer.classList.toggle("afar", !camera.showsCards);
  }

  #make(node) {
    const card = node.vacancy ? element("div", "vacancy", element("span", "", slotsOf(node))) : this.#utterance(node);
    return Object.assign(card, { id: `node-${node.id}`, role: "treeitem", ariaLevel: node.depth + 1 });
  }

  #utterance(node) {
    const act = this.acts.of(node);
    const state = stateOf(node);
    const head = element("div", "head", element("b", node.depth % 2 ? "second" : "first", node.speaker));
    if (act) head.append(Object.assign(element("span", act.guess ? "act guess" : "act", act.label), { title: act.title }));
    head.append(element("span", `place ${node.split}`, node.split));
    const card = element("div", `node ${state} ${act ? `c${act.colour}` : ""}`, head, element("p", "", node.excerpt));
    if (state) card.append(element("span", "state", state));
    if (node.reply_count) {
      const folded = node.open ? missing(node) : node.reply_count;
      const toggle = element("span", folded ? "toggle" : "toggle open", folded ? `+${folded}` : "−");
      card.append(Object.assign(toggle, { ariaHidden: true }));
      card.ariaExpanded = node.open;
    }
    return card;
  }
}

export const stateOf = (node) => ["removed", "hidden", "flagged"].find((state) => node[state]) ?? "";
export const slotsOf = ({ parent }) => `${parent.open_slots} open slot${parent.open_slots > 1 ? "s" : ""}`;

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function inSight(node, camera) {
  const [left, middle, reach] = [camera.left(node), camera.middle(node), CARD.width * camera.scale + 30];
  return left > -reach && left < camera.width && middle > -reach / 2 && middle < camera.height + reach / 2;
}
