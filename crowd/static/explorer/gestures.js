// Dragging, pinching, scrolling and tapping on the stage.
const SLIP = 5;

export function followGestures(stage, { pan, zoom, tap }) {
  const pointers = new Map();
  let travelled = 0;

  function place(event) {
    const box = stage.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
  }

  stage.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    pointers.set(event.pointerId, place(event));
    travelled = pointers.size > 1 ? Infinity : 0;
  });

  stage.addEventListener("pointermove", (event) => {
    const from = pointers.get(event.pointerId);
    if (!from) return;
    const to = place(event);
    const other = [...pointers.values()].find((each) => each !== from);
    pointers.set(event.pointerId, to);
    travelled += distance(from, to);
    if (travelled <= SLIP) return;
    // Only now, as a captured pointer's click no longer names the card under it.
    stage.setPointerCapture(event.pointerId);
    if (other) zoom(distance(to, other) / (distance(from, other) || 1), (to.x + other.x) / 2, (to.y + other.y) / 2);
    pan((to.x - from.x) / pointers.size, (to.y - from.y) / pointers.size);
  });

  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => pointers.delete(event.pointerId));

  stage.addEventListener("click", (event) => travelled <= SLIP && tap(event.target, place(event)));

  stage.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const unit = event.deltaMode ? 16 : 1;
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) return pan(-event.deltaX * unit, 0);
      // A pinch on a touchpad arrives as a wheel with Ctrl, in much smaller steps.
      const { x, y } = place(event);
      zoom(Math.exp(-event.deltaY * unit * (event.ctrlKey ? 0.01 : 0.0025)), x, y);
    },
    { passive: false },
  );
}

export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
