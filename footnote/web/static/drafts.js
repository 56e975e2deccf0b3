// Keeps what is typed into any POST form, until the server says that it has used it.
//
//   data-no-draft    on a field, or anything around it: it is never kept.
//   data-version     on a hidden field: it is kept with the draft, so the server sees a conflict.
//   data-uses-draft  on a button with formaction and formnovalidate: it spends the draft anyway.
//
// A form is known by its action and its other hidden fields, which say what it is about.

import { isSecret, withoutCredentials } from "./credentials.js";
import { read, remove, write } from "./storage.js";

const { filters = "", refused } = document.querySelector("main").dataset;
const NOT_TYPED = ["hidden", "file", "submit", "button", "reset", "image"];

class FormDraft {
  constructor(form) {
    this.form = form;
    this.key = `draft ${subjectOf(form)}`;
    this.versions = namedFields(form).filter((field) => "version" in field.dataset);
    this.currentVersions = this.versions.map((field) => field.value);
    // The server has filled it with what was sent, so its defaults are not the stored values.
    this.isRefused = [form, ...form.querySelectorAll("[formaction]")].some(
      (sender) => decodeURI(targetOf(form, sender).pathname) === refused,
    );
  }

  get fields() {
    return namedFields(this.form).filter((field) => !NOT_TYPED.includes(field.type));
  }

  save() {
    // A form with several pages keeps the fields of the others.
    const { values = {}, originals = {}, sent } = read(this.key) ?? {};
    for (const field of this.fields) {
      const id = idOf(field);
      if (isChanged(field) || (this.isRefused && id in values)) {
        values[id] = valueOf(field);
        if (!this.isRefused) originals[id] ??= originalOf(field);
      } else {
        delete values[id];
        delete originals[id];
      }
    }
    const versions = this.versions.map((field) => field.value);
    store(this.key, { values, originals, sent, versions });
  }

  restore() {
    const draft = read(this.key);
    if (!draft || this.isRefused) return;
    const kept = this.fields.filter((field) => canHold(field, draft.values[idOf(field)]));
    for (const field of kept) setValue(field, draft.values[idOf(field)]);
    if (!kept.some(isChanged)) return this.save();
    for (const field of kept) field.closest("details")?.setAttribute("open", "");
    this.setVersions(draft.versions);
    // A form with no version still shows a change, in the text that the draft began from.
    const isRewritten = (field) => (draft.originals[idOf(field)] ?? originalOf(field)) !== originalOf(field);
    this.announce(String(draft.versions) !== String(this.currentVersions) || kept.some(isRewritten));
  }

  discard() {
    this.form.reset();
    this.setVersions(this.currentVersions);
    this.save();
    this.fields[0].focus();
  }

  /** Notes what is on its way, for the page that follows. */
  send(button) {
    const isAside = button?.matches("[formaction][formnovalidate]:not([data-uses-draft])");
    const draft = read(this.key);
    const sent = this.fields.map(idOf).map((id) => [id, draft?.values[id]]);
    if (draft && !isAside) store(this.key, { ...draft, sent });
    const path = decodeURI(targetOf(this.form, button).pathname);
    const page = location.pathname + location.search;
    write(`sent ${path}`, { draft: isAside ? null : this.key, page });
  }

  setVersions(values) {
    this.versions.forEach((field, index) => (field.value = values[index] ?? ""));
  }

  announce(isStale) {
    const note = document.querySelector("#draft-note").content.firstElementChild.cloneNode(true);
    note.querySelector("[data-stale]").hidden = !isStale;
    note.querySelector("button").addEventListener("click", () => {
      note.remove();
      this.discard();
    });
    this.form.prepend(note);
  }
}

function namedFields(form) {
  return [...form.elements].filter(
    (field) =>
      field.matches("input[name], textarea[name], select[name]") &&
      !field.matches(":disabled, [data-no-draft], [data-no-draft] *") &&
      !isSecret(field),
  );
}

// Not form.action, which a field named "action" hides.
function targetOf(form, button) {
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  return new URL(address, location.href);
}

function subjectOf(form) {
  const { pathname, searchParams } = targetOf(form);
  for (const name of [...filters.split(" "), "page"]) searchParams.delete(name);
  for (const field of namedFields(form)) {
    if (field.matches("[type=hidden]:not([data-version])")) searchParams.append(field.name, field.value);
  }
  return `${pathname}?${searchParams}`;
}

function isChoice(field) {
  return field.type === "checkbox" || field.type === "radio";
}

function idOf(field) {
  if (isChoice(field)) return `${field.name}=${field.value}`;
  const namesakes = [...field.form.elements].filter((other) => other.name === field.name);
  return `${field.name} ${namesakes.indexOf(field)}`;
}

function valueOf(field) {
  if (isChoice(field)) return field.checked;
  if (field.options) return Array.from(field.selectedOptions, (option) => option.value);
  return withoutCredentials(field.value);
}

function originalOf(field) {
  return withoutCredentials(field.defaultValue ?? "");
}

/** A select may no longer offer what was chosen. */
function canHold(field, value) {
  if (value === undefined) return false;
  return !field.options || field.multiple || [...field.options].some((each) => each.value === value[0]);
}

function setValue(field, value) {
  if (isChoice(field)) field.checked = value;
  else if (!field.options) field.value = value;
  else for (const option of field.options) option.selected = value.includes(option.value);
}

function isChanged(field) {
  if (isChoice(field)) return field.checked !== field.defaultChecked;
  if (!field.options) return field.value !== field.defaultValue;
  const options = [...field.options];
  if (field.multiple) return options.some((option) => option.selected !== option.defaultSelected);
  return field.selectedOptions[0] !== (options.find((option) => option.defaultSelected) ?? options[0]);
}

function store(key, draft) {
  if (Object.keys(draft.values).length) write(key, draft);
  else remove(key);
}

/** Drops what a form sent to `path`. Anything typed since then stays. */
function dropUsed(path) {
  const key = read(`sent ${path}`)?.draft;
  const draft = key && read(key);
  remove(`sent ${path}`);
  if (!draft) return;
  for (const [id, value] of draft.sent ?? []) {
    if (String(draft.values[id]) === String(value)) delete draft.values[id];
    delete draft.originals[id];
  }
  store(key, { ...draft, sent: undefined });
}

const saved = document.querySelector("[data-saved]");
if (saved) dropUsed(saved.dataset.saved);

for (const form of document.querySelectorAll("[data-member] main form[method=post]")) {
  // The browser's own memory would put old text beside a new version, and for anybody.
  form.setAttribute("autocomplete", "off");
  const draft = new FormDraft(form);
  draft.restore();
  for (const type of ["input", "change"]) form.addEventListener(type, () => draft.save());
  form.addEventListener("submit", (event) => draft.send(event.submitter));
}

// A refusal has the form's address. Reload, Back and a login link need that of its page.
const formPage = refused && read(`sent ${refused}`)?.page;
if (formPage) history.replaceState(null, "", formPage);
