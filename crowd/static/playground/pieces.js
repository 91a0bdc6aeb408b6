// What the playground's modules share.

export const byId = (id) => document.getElementById(id);
export const setup = JSON.parse(byId("setup").textContent);

/** A copy of a template, with each of `texts` put into the element that has that data attribute. */
export function piece(id, texts = {}) {
  const copy = byId(id).content.firstElementChild.cloneNode(true);
  for (const [name, text] of Object.entries(texts)) copy.querySelector(`[data-${name}]`).textContent = text;
  return copy;
}
