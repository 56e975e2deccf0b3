// What every form does: confirms, selects all, and is sent once at a time.

const PATIENCE_MS = 2000;

for (const button of document.querySelectorAll("button[data-confirm]")) {
  button.addEventListener("click", (event) => {
    if (!confirm(button.dataset.confirm)) event.preventDefault();
  });
}

for (const all of document.querySelectorAll("input[data-select-all]")) {
  all.addEventListener("change", () => {
    for (const box of all.form.querySelectorAll("input[type=checkbox]")) box.checked = all.checked;
  });
}

// A second click is ignored while the first is on its way, but not once that was stopped.
for (const form of document.querySelectorAll("form[method=post]:not(#chat)")) {
  const release = () => (form.ariaBusy = null);
  form.addEventListener("submit", (event) => {
    if (form.ariaBusy) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
    form.ariaBusy = "true";
    // Older browsers do not say when a request is stopped.
    if (!window.navigation) setTimeout(release, PATIENCE_MS);
  });
  window.navigation?.addEventListener("navigateerror", release);
}

// Back can revive a page as it was left, with a changed filter bar or a form that was sent.
addEventListener("pageshow", (event) => event.persisted && location.reload());
