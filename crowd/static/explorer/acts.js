// The acts of a tree's utterances, and the legend that explains them.
const COLOURS = 8;

export class Acts {
  #agreed = {};
  #tagged = {};

  constructor(scheme) {
    this.scheme = new Map(scheme.map((act, index) => [act.name, { ...act, colour: (index % COLOURS) + 1 }]));
  }

  learn({ agreed, tagged }) {
    [this.#agreed, this.#tagged] = [agreed, tagged];
  }

  of(node) {
    const name = this.#agreed[node.id] ?? this.#tagged[node.id];
    if (name === undefined) return undefined;
    const { title = "", colour = COLOURS } = this.scheme.get(name) ?? {};
    return { title, colour, label: node.id in this.#agreed ? name : `${name} · model`, guess: !(node.id in this.#agreed) };
  }

  get inUse() {
    const names = new Set(Object.values({ ...this.#tagged, ...this.#agreed }));
    return [...this.scheme.values()].filter((act) => names.has(act.name));
  }
}
