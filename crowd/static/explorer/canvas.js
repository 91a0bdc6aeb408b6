// The lines between utterances and, from afar, a mark for each.
import { slotsOf, stateOf } from "./cards.js";
import { CARD, COLUMN, ROW } from "./tree.js";

const SHAPES = { removed: "✕", hidden: "○", flagged: "▲" };
const INKS = { removed: "bad", hidden: "line-strong", flagged: "warn" };
// In pixels: lines and marks closer together than this are drawn once, and a caption needs this much room.
const GRAIN = 2;
const CAPTION = { width: 60, height: 17 };

export function paint(canvas, { tree, camera, acts, selected, line }) {
  const style = getComputedStyle(canvas);
  const inks = {};
  const ink = (name) => (inks[name] ??= style.getPropertyValue(`--${name}`));
  const pen = blankPen(canvas, camera);
  pen.font = `11px ${style.fontFamily}`;
  const apart = thinOut(tree.placed, camera, line);

  for (const node of [...apart.filter((each) => !line.has(each)), ...apart.filter((each) => line.has(each))]) {
    if (!node.parent) continue;
    pen.strokeStyle = ink(line.has(node) ? "accent" : "line-strong");
    pen.globalAlpha = line.has(node) ? 1 : 0.7;
    pen.lineWidth = (line.has(node) ? 2.5 : 1.25) * Math.max(camera.scale, 0.7);
    pen.setLineDash(node.vacancy || node.hidden ? [4, 4] : []);
    drawEdge(pen, node, camera);
  }
  if (camera.showsCards) return;

  pen.globalAlpha = 1;
  pen.setLineDash([]);
  for (const node of apart) drawMark(pen, node, camera, acts.of(node), ink);
  pen.strokeStyle = ink("accent");
  pen.lineWidth = 2;
  pen.beginPath();
  pen.arc(camera.left(selected), camera.middle(selected), 8, 0, 2 * Math.PI);
  pen.stroke();
}

function blankPen(canvas, camera) {
  const [width, height] = [camera.width, camera.height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = "middle";
  return pen;
}

// The nodes whose line from their parent crosses the stage, without those that would only cover the one before.
function thinOut(nodes, camera, line) {
  const lowest = new Map();
  const isWide = COLUMN * camera.scaleX >= GRAIN;
  return nodes.filter((node) => {
    const from = node.parent ?? node;
    const [x, y, fromY] = [camera.left(node), camera.middle(node), camera.middle(from)];
    if (x < -COLUMN * camera.scaleX || camera.left(from) > camera.width) return false;
    if (Math.max(y, fromY) < -9 || Math.min(y, fromY) > camera.height + 9) return false;
    const column = Math.round(x / GRAIN);
    const standsOut = node.removed || node.flagged || (isWide && line.has(node));
    if (!standsOut && Math.abs(y - lowest.get(column)) < GRAIN) return false;
    lowest.set(column, y);
    return true;
  });
}

function drawEdge(pen, node, camera) {
  const [x, y] = [camera.left(node), camera.middle(node)];
  const start = camera.left(node.parent) + (camera.showsCards ? CARD.width * camera.scale : 0);
  const [fromX, fromY] = [Math.min(start, x - GRAIN), camera.middle(node.parent)];
  // A dashed line costs by its length, and one may end half a million pixels away.
  const [top, bottom] = [fromY, y].map((end) => Math.min(Math.max(end, -2 * camera.height), 3 * camera.height));
  pen.beginPath();
  pen.moveTo(fromX, top);
  pen.bezierCurveTo((fromX + x) / 2, top, (fromX + x) / 2, bottom, x, bottom);
  pen.stroke();
}

function drawMark(pen, node, camera, act, ink) {
  const [x, y, state] = [camera.left(node), camera.middle(node), stateOf(node)];
  const room = { width: COLUMN * camera.scaleX, height: node.rows * ROW * camera.scale };
  const shape = node.vacancy ? "□" : SHAPES[state];
  pen.fillStyle = ink(INKS[state] ?? (act ? `chart-${act.colour}` : "accent"));
  if (shape) {
    pen.textAlign = "center";
    pen.fillText(shape, x, y);
  } else {
    pen.beginPath();
    pen.arc(x, y, Math.max(1.2, Math.min(4.5, room.height / 2.5, room.width / 2.5)), 0, 2 * Math.PI);
    pen.fill();
  }
  if (room.width < CAPTION.width || room.height < CAPTION.height) return;
  const text = node.vacancy ? slotsOf(node) : [act?.label, node.excerpt].filter(Boolean).join("  ");
  const caption = shorten(pen, text, room.width - 28);
  Object.assign(pen, { textAlign: "left", fillStyle: ink("text"), strokeStyle: ink("surface"), lineWidth: 4, lineJoin: "round" });
  pen.strokeText(caption, x + 11, y);
  pen.fillText(caption, x + 11, y);
}

function shorten(pen, text, width) {
  const letters = [...text];
  const share = width / pen.measureText(text).width;
  return share >= 1 ? text : `${letters.slice(0, Math.floor(letters.length * share) - 1).join("")}…`;
}
