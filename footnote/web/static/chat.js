// Try it: streams each reply, and keeps the conversation while other pages are open.

import { withoutCredentials } from "./credentials.js";
import { read, write } from "./storage.js";

const CUT_OFF = "The reply was cut off.";
const form = document.querySelector("#chat");
const log = document.querySelector("#log");
const button = form.querySelector("button.primary");
const { audiences, conversation, email, text: input } = form.elements;
const asker = () => `${audiences.value} ${email.value}`;
let current = { asker: asker(), turns: [] };

class Refusal extends Error {
  constructor(message, loginLink) {
    super(message);
    this.loginLink = loginLink;
  }
}

function save() {
  const fields = [audiences, conversation, email, input];
  const values = fields.map((field) => [field.name, withoutCredentials(field.value)]);
  write("chat", { ...current, values: Object.fromEntries(values) });
}

function restore() {
  const kept = read("chat");
  // The member may have lost an audience since.
  if (![...audiences.options].some((option) => option.value === kept?.values.audiences)) return;
  for (const [name, value] of Object.entries(kept.values)) form.elements[name].value = value;
  current = kept;
  for (const { question, html } of current.turns) {
    const bubble = addTurn(question);
    if (html) bubble.innerHTML = html;
    else showFault(bubble, new Error(CUT_OFF));
  }
  button.scrollIntoView({ block: "nearest" });
}

function startAfresh() {
  current = { asker: asker(), turns: [] };
  conversation.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
  log.replaceChildren();
  save();
}

// Another audience or customer is another conversation.
function followAsker() {
  if (asker() !== current.asker) startAfresh();
}

function addBubble(kind, text) {
  const bubble = document.createElement("div");
  bubble.className = `bubble ${kind}`;
  bubble.textContent = text;
  log.append(bubble);
  return bubble;
}

/** Shows a question, and returns the bubble for its reply. */
function addTurn(question) {
  addBubble("asker typed", question);
  return addBubble("bot", "Looking…");
}

function showFault(bubble, { message, loginLink }) {
  bubble.classList.add("fault");
  bubble.textContent = message;
  if (loginLink) bubble.append(" ", loginLink);
}

async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

async function refusalIn(response) {
  if (response.headers.get("Content-Type")?.startsWith("application/json")) {
    return new Refusal((await response.json()).error);
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const message = page.querySelector("[role=alert]")?.textContent ?? response.statusText;
  return new Refusal(message, page.querySelector("a[data-login]"));
}

/** Fills the bubble as the reply grows, and returns the finished reply's HTML. */
async function ask(body, bubble) {
  const response = await fetch("/chat", { method: "POST", body });
  if (!response.ok) throw await refusalIn(response);
  for await (const { html, done } of jsonLines(response)) {
    bubble.innerHTML = html; // The server has escaped it.
    button.scrollIntoView({ block: "nearest" });
    if (done) return html;
  }
  throw new Error(CUT_OFF);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  followAsker();
  const body = new URLSearchParams(new FormData(form));
  const { turns } = current;
  const turn = { question: withoutCredentials(input.value) };
  const bubble = addTurn(input.value);
  turns.push(turn);
  input.value = "";
  button.disabled = true;
  save();
  try {
    turn.html = await ask(body, bubble);
  } catch (error) {
    showFault(bubble, error instanceof Refusal ? error : new Error(CUT_OFF));
    turns.pop();
    input.value ||= body.get("text");
  } finally {
    button.disabled = false;
    input.focus();
    save();
  }
});
form.addEventListener("input", save);
form.addEventListener("change", followAsker);
document.querySelector("#new-chat").addEventListener("click", () => {
  startAfresh();
  input.focus();
});

restore();
