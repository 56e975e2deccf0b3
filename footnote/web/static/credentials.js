// Finds the secrets that must stay out of the browser's storage.

const SECRET_NAME = /(token|secret|password|signature|api_?key|(^|[_-])(key|sig|auth))$/i;
// The last form is an address that is typed as far as its password, and has no @ yet.
const USER_INFO = /:\/\/[^/?#]*@|^[^/@]+:[^/@]+@[^/]+\/|:\/\/[^/?#:[]+:\d*[a-z]/i;
const PARAMETER = /[?&#]([\w-]+)=/g;

export function isSecret(field) {
  return field.type === "password" || SECRET_NAME.test(field.name);
}

function hasCredentials(word) {
  if (!word.includes("/")) return false;
  const names = Array.from(word.matchAll(PARAMETER), ([, name]) => name);
  return USER_INFO.test(word) || names.some((name) => SECRET_NAME.test(name));
}

/** The text with a mark in place of each address that has credentials. One alone leaves nothing. */
export function withoutCredentials(text) {
  return text.replace(/\S+/g, (word) => {
    if (!hasCredentials(word)) return word;
    return word === text.trim() ? "" : "[address not kept]";
  });
}
