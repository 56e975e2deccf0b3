// Says that files are too large before they are sent, when the choice can still be changed.
for (const input of document.querySelectorAll("input[data-megabytes]")) {
  input.addEventListener("change", () => {
    const limit = input.dataset.megabytes;
    const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
    input.setCustomValidity(bytes > limit * 2 ** 20 ? `These are over ${limit} MB in all. Choose fewer at a time.` : "");
    input.reportValidity();
  });
}

// On the form, since a refresh replaces its buttons.
document.getElementById("remove-file")?.addEventListener(
  "submit",
  (event) => {
    if (confirm(`Remove ${event.submitter.value} permanently?`)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  { capture: true },
);
