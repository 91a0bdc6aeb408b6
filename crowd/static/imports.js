// A large file takes a while: say so, and keep it from being sent twice.
const form = document.querySelector("form[data-slow]");

function showBusy(busy) {
  form.querySelector("[role=status]").hidden = !busy;
  for (const button of form.querySelectorAll("button")) button.disabled = busy;
}

form.addEventListener("submit", () => showBusy(true));
// Going back restores the page as it was left.
addEventListener("pageshow", () => showBusy(false));
