// Applies the filter bar when it changes, and keeps the focus where it was.

import { read, remove, write } from "./storage.js";

const PAUSE_MS = 700;
const form = document.querySelector("form.filters");
const choices = () => String(new URLSearchParams(new FormData(form)));
const shown = choices();
let usesKeys = false;
let isSent = false;
let timer = null;
let lastFocused;

function apply() {
  clearTimeout(timer);
  timer = null;
  if (choices() !== shown) form.requestSubmit();
}

// A closed select changes with every arrow key, so the keys must rest first.
function applyAfterPause() {
  clearTimeout(timer);
  timer = setTimeout(apply, PAUSE_MS);
}

function onChange() {
  if (usesKeys) applyAfterPause();
  else apply();
}

form.addEventListener("pointerdown", () => (usesKeys = false));
form.addEventListener("keydown", () => {
  usesKeys = true;
  // The page that is on its way would undo this key.
  if (isSent) window.stop();
  if (isSent || timer) applyAfterPause();
  isSent = false;
});
form.addEventListener("change", onChange);
// The × of a search box fires no change event.
form.elements.user.addEventListener("input", ({ target }) => target.value || onChange());
form.addEventListener("focusin", ({ target }) => (lastFocused = target.name || lastFocused));
form.addEventListener("focusout", ({ relatedTarget }) => {
  if (timer && !form.contains(relatedTarget)) apply();
});
form.addEventListener("submit", () => {
  clearTimeout(timer);
  isSent = true;
  write("focus", lastFocused);
});
form.querySelector("a")?.addEventListener("click", () => {
  clearTimeout(timer);
  write("focus", "period");
});

const control = form.elements[read("focus")];
remove("focus");
control?.focus();
control?.setSelectionRange?.(control.value.length, control.value.length);
