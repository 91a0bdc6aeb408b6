// A button with data-copy puts that text on the clipboard.
for (const button of document.querySelectorAll("button[data-copy]")) {
  const label = button.textContent;
  // Browsers offer the clipboard only to https and loopback pages. Elsewhere the text can still be selected.
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), 1500);
  });
}
