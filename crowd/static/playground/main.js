// The playground: one box sends the same line to each model's chat.
import { Pane } from "./pane.js";
import { byId } from "./pieces.js";

const [composer, box] = [byId("composer"), byId("text")];
const elements = [...document.querySelectorAll(".pane")];
const reasons = document.querySelectorAll(".why > div");
const scene = [location.pathname, ...elements.map((element) => element.dataset.model)].join(" ");
const panes = elements.map((element, index) => new Pane(element, reasons[index], `${scene} ${index}`, allowSending));

// Turns must alternate, so a line waits in the box until every model has answered the last one.
const mustWait = () => panes.some((pane) => pane.isUnanswered);

function allowSending() {
  composer.querySelector("button").disabled = mustWait();
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  const text = box.value.trim();
  box.focus();
  if (!text || mustWait()) return;
  box.value = "";
  for (const pane of panes) pane.say(text);
});
box.addEventListener("keydown", (event) => {
  // Enter also confirms an IME's conversion, which Safari reports only as key 229.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  composer.requestSubmit();
});
byId("choice").addEventListener("change", (event) => event.currentTarget.submit());
byId("restart").addEventListener("click", () => {
  for (const pane of panes) pane.restart();
  box.focus();
});
for (const pane of panes) pane.open();
