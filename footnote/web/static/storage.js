// What this browser keeps for the member who is logged in.

const PREFIX = "footnote ";
const LIFETIME_MS = 7 * 24 * 60 * 60 * 1000;
const member = document.querySelector("[data-member]")?.dataset.member;
const own = `${PREFIX}${JSON.stringify(member)} `;

// A browser may refuse storage, or run out of it. The pages then work without.
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function read(key) {
  const entry = attempt(() => JSON.parse(localStorage.getItem(own + key)));
  return entry?.until > Date.now() ? entry.value : undefined;
}

export function write(key, value) {
  const entry = JSON.stringify({ value, until: Date.now() + LIFETIME_MS });
  if (member) attempt(() => localStorage.setItem(own + key, entry));
}

export function remove(key) {
  attempt(() => localStorage.removeItem(own + key));
}

function removeWhere(isUnwanted) {
  for (const key of attempt(() => Object.keys(localStorage)) ?? []) {
    if (key.startsWith(PREFIX) && isUnwanted(key)) localStorage.removeItem(key);
  }
}

if (member) removeWhere((key) => !key.startsWith(own) || !read(key.slice(own.length)));
document.querySelector("#logout")?.addEventListener("submit", () => removeWhere(() => true));
