// A page's link back to its list returns to the tab and page on which that list was left.

const filters = document.querySelector("main").dataset.filters?.split(" ") ?? [];
const link = document.querySelector("a.back");
const left = link && sessionStorage.getItem(`list ${link.pathname}`);

if (left) {
  const [then, now] = [left, link.search].map((query) => new URLSearchParams(query));
  if (filters.every((name) => (then.get(name) ?? "") === (now.get(name) ?? ""))) link.search = left;
}
if (document.querySelector(".rows")) sessionStorage.setItem(`list ${location.pathname}`, location.search);
document.querySelector("form.account")?.addEventListener("submit", () => sessionStorage.clear());
