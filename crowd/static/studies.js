// The form for a new study: show the fields that the chosen protocol has, with its defaults.
const form = document.getElementById("new-study");

function follow() {
  const chosen = form.querySelector("[name=protocol]:checked").dataset;
  for (const name of ["items", "turns", "raters"]) form.elements[name].placeholder = chosen[name];
  for (const [name, applies] of [["human", "single" in chosen], ["turns", !("single" in chosen)]]) {
    form.elements[name].disabled = form.elements[name].closest(".field").hidden = !applies;
  }
}

form.addEventListener("change", follow);
follow();
