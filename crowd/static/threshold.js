// Shows what a threshold would give while its slider moves. The form saves it, with or without this script.
const slider = document.getElementById("threshold");
const curve = JSON.parse(document.getElementById("curve").textContent) ?? [];
const marker = document.querySelector(".marker");

const show = (name, text) => (document.getElementById(`${name}-now`).textContent = text);
const percent = (share) => (share == null ? "–" : `${(share * 100).toFixed(1)}%`);

slider.addEventListener("input", () => {
  const threshold = slider.valueAsNumber;
  const point = curve.find((point) => Math.abs(point.threshold - threshold) < 0.005);
  show("threshold", threshold.toFixed(3));
  show("precision", percent(point?.precision));
  show("recall", percent(point?.recall));
  document.getElementById("unsaved").hidden = false;
  if (marker) {
    const [start, end] = [Number(marker.dataset.start), Number(marker.dataset.end)];
    for (const side of ["x1", "x2"]) marker.setAttribute(side, start + threshold * (end - start));
  }
});
