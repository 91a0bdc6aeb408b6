// The tree page: selecting, opening and folding, and asking the server for what is not loaded yet.
import { Acts } from "./acts.js";
import { Camera } from "./camera.js";
import { paint } from "./canvas.js";
import { Cards, element } from "./cards.js";
import { distance, followGestures } from "./gestures.js";
import { Tree, lineTo, missing } from "./tree.js";

// How many utterances a level may hold and still open unasked: at first, and below a branch that is opened later.
const [FIRST_WIDTH, LATER_WIDTH] = [9, 4];
const [ZOOM_STEP, PAN_STEP, TAP_REACH, KEY_REST_MS] = [1.4, 120, 30, 120];
const PANS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const byId = (id) => document.getElementById(id);
const start = JSON.parse(byId("drawing").textContent);
const stage = byId("stage");
const tree = new Tree();
const camera = new Camera(tree);
const acts = new Acts(start.acts);
const cards = new Cards(stage.querySelector(".cards"), acts);
let selected, line, frame, detailsTimer;

// Addresses are relative to the page's, which ends in an utterance's id.
async function get(address) {
  const response = await fetch(address, { redirect: "error" }).catch(() => undefined);
  byId("trouble").hidden = Boolean(response?.ok);
  return response?.ok ? response : undefined;
}

function redraw() {
  frame ??= requestAnimationFrame(() => {
    frame = undefined;
    paint(stage.querySelector("canvas"), { tree, camera, acts, selected, line });
    cards.draw(tree, camera, selected, line);
    stage.setAttribute("aria-activedescendant", `node-${selected.id}`);
  });
}

// Lays the tree out again, with `anchor` staying where it is on the screen.
function rearrange(anchor) {
  const before = anchor && camera.middle(anchor);
  tree.layOut();
  if (anchor) camera.y += before - camera.middle(anchor);
  cards.forget();
  byId("shown").textContent = `${tree.placed.filter((node) => !node.vacancy).length.toLocaleString("en")} shown`;
  redraw();
}

function select(node) {
  if (!node || node === selected) return;
  [selected, line] = [node, lineTo(node)];
  // A key that is held down passes many utterances that nobody will read.
  clearTimeout(detailsTimer);
  detailsTimer = setTimeout(showDetails, byId("details").childElementCount ? KEY_REST_MS : 0, node);
  redraw();
}

async function showDetails(node) {
  history.replaceState(null, "", `${node.id}`);
  const html = await (await get(`${node.id}/details`))?.text();
  if (node === selected) byId("details").innerHTML = html ?? "";
}

async function load(top, query) {
  const response = await get(`${top.id}/branch?${query}`);
  if (response) tree.add((await response.json()).nodes);
}

async function open(node) {
  if (missing(node)) await load(node, `skip=${node.replies.filter((reply) => !way.has(reply)).length}`);
  tree.unfold(node, LATER_WIDTH);
  rearrange(node);
  if (node.replies.length) camera.bringIn(node.replies[0]);
  camera.bringIn(node);
}

function toggle(node) {
  if (!node.open || missing(node)) return open(node);
  node.open = false;
  if (line.has(node)) select(node);
  rearrange(node);
}

async function openAll() {
  byId("shown").textContent = "Loading…";
  await load(tree.root, "all");
  for (const node of tree.nodes.values()) node.open = node.replies.length > 0;
  rearrange();
  camera.fit();
}

function tap(target, place) {
  if (!camera.showsCards) return approachNearest(place);
  const node = cards.nodeOf(target);
  if (target.matches(".toggle")) toggle(node);
  else select(node?.vacancy ? node.parent : node);
}

function approachNearest(place) {
  const away = (node) => distance(place, { x: camera.left(node), y: camera.middle(node) });
  const nearest = tree.placed.reduce((best, node) => (away(node) < away(best) ? node : best));
  if (away(nearest) > TAP_REACH) return;
  select(nearest.vacancy ? nearest.parent : nearest);
  camera.approach(selected);
  redraw();
}

function go(node) {
  select(node);
  camera.bringIn(selected);
}

async function goDeeper() {
  const node = selected;
  if (!node.open && node.reply_count) await open(node);
  go(node.replies[0]);
}

function goToEnd() {
  let node = selected;
  while (node.open && node.replies.length) node = node.replies[0];
  go(node);
}

// Zooming by button or key keeps the selected utterance in place, if it is in sight.
function zoomBy(factor) {
  const [x, y] = [camera.left(selected), camera.middle(selected)];
  camera.zoom(factor, ...(x > 0 && x < camera.width && y > 0 && y < camera.height ? [x, y] : []));
}

const KEYS = {
  ArrowLeft: () => go(selected.parent),
  ArrowRight: goDeeper,
  ArrowUp: () => go(tree.beside(selected, -1)),
  ArrowDown: () => go(tree.beside(selected, 1)),
  Home: () => go(tree.root),
  End: goToEnd,
  Enter: () => toggle(selected),
  " ": () => toggle(selected),
  "+": () => zoomBy(ZOOM_STEP),
  "=": () => zoomBy(ZOOM_STEP),
  "-": () => zoomBy(1 / ZOOM_STEP),
  0: () => camera.fit(),
};
const BUTTONS = { "zoom-in": KEYS["+"], "zoom-out": KEYS["-"], fit: KEYS[0], "open-all": openAll };

const drawn = (action) => async (...values) => {
  await action(...values);
  redraw();
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  const pan = event.shiftKey && PANS[event.key];
  return pan ? camera.pan(pan[0] * PAN_STEP, pan[1] * PAN_STEP) : KEYS[event.key]();
}

async function showActs() {
  const response = await get(`${tree.root.id}/acts`);
  if (!response) return;
  acts.learn(await response.json());
  const entry = (act) => element("li", `c${act.colour}`, element("span", "act", act.name), " ", act.title);
  byId("legend").replaceChildren(...acts.inUse.map(entry));
  cards.forget();
}

tree.add(start.nodes);
select(tree.nodes.get(start.selected));
// Replies arrive in order, except for those on the way to the utterance that the page opened at.
const way = line;
for (const node of line) node.open = true;
tree.unfold(selected, FIRST_WIDTH);
tree.unfold(tree.root, FIRST_WIDTH);
rearrange();
camera.resize(stage.clientWidth, stage.clientHeight);
camera.approach(selected);

followGestures(stage, { pan: drawn(camera.pan.bind(camera)), zoom: drawn(camera.zoom.bind(camera)), tap });
stage.addEventListener("keydown", drawn(onKey));
for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener("click", drawn(action));
new ResizeObserver(drawn(() => camera.resize(stage.clientWidth, stage.clientHeight))).observe(stage);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
drawn(showActs)();
