// Which part of the tree the stage shows.
import { CARD } from "./tree.js";

const MARGIN = 28;
// Room for the tools, which float over the top of the stage.
const TOP = 52;
const LARGEST = 1.75;
// Further out than this, cards give way to marks.
const READABLE = 0.5;
const COMFORTABLE = 0.76;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Camera {
  x = 0;
  y = 0;
  scale = 1;

  constructor(tree) {
    this.tree = tree;
  }

  resize(width, height) {
    Object.assign(this, { width, height });
  }

  get showsCards() {
    return this.scale >= READABLE;
  }

  // A full tree is hundreds of times taller than wide. Once its width fits, zooming out squeezes only its height.
  get scaleX() {
    return this.showsCards ? this.scale : Math.max(this.scale, Math.min(this.#fitAcross, 1));
  }

  get #fitAcross() {
    return (this.width - 2 * MARGIN) / this.tree.width;
  }

  get #fitAll() {
    return Math.min(this.#fitAcross, (this.height - TOP - MARGIN) / this.tree.height, 1.1);
  }

  left(node) {
    return this.x + node.x * this.scaleX;
  }

  middle(node) {
    return this.y + node.y * this.scale;
  }

  // Some of the tree always stays in sight.
  pan(across, down) {
    this.x = clamp(this.x + across, 3 * MARGIN - this.tree.width * this.scaleX, this.width - 3 * MARGIN);
    this.y = clamp(this.y + down, 3 * MARGIN - this.tree.height * this.scale, this.height - 3 * MARGIN);
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const [treeX, treeY] = [(x - this.x) / this.scaleX, (y - this.y) / this.scale];
    this.scale = clamp(this.scale * factor, Math.min(this.#fitAll, this.scale, 0.4), LARGEST);
    this.pan(x - treeX * this.scaleX - this.x, y - treeY * this.scale - this.y);
    if (!this.showsCards && this.scale <= this.#fitAcross) this.#centreAcross();
  }

  fit(smallest = 0) {
    this.scale = Math.max(this.#fitAll, smallest);
    this.#centreAcross();
    this.y = (this.height + TOP - MARGIN - this.tree.height * this.scale) / 2;
  }

  // Comes close enough to read a node.
  approach(node) {
    this.fit(COMFORTABLE);
    const flushRight = this.width - MARGIN - this.tree.width * this.scale;
    if (this.scale > this.#fitAcross) this.x = clamp(this.width / 2 - node.x * this.scale, flushRight, MARGIN);
    if (this.tree.height * this.scale > this.height) this.pan(0, this.height / 2 - this.middle(node));
    this.bringIn(node);
  }

  // Moves no more than it takes to show a node.
  bringIn(node) {
    const [left, middle, half] = [this.left(node), this.middle(node), (CARD.height * this.scale) / 2];
    this.x += clamp(left, MARGIN, this.width - MARGIN - CARD.width * this.scaleX) - left;
    this.y += clamp(middle, TOP + half, this.height - MARGIN - half) - middle;
  }

  #centreAcross() {
    this.x = Math.max(MARGIN, (this.width - this.tree.width * this.scaleX) / 2);
  }
}
