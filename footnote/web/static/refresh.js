// While a [data-refresh] region is [data-busy], fetches the page again and swaps those regions.
// Fields lie outside them, so typed text stays.

const PAUSE_MS = 1500;
const regions = () => [...document.querySelectorAll("[data-refresh]")];
const status = document.createElement("p");
status.role = "status";
status.className = "also";
regions()[0]?.after(status);

async function refresh() {
  const response = await fetch(regions()[0].dataset.refresh, { cache: "no-store" });
  if (response.redirected) return stop("You are logged out.", response.url, "Log in");
  if (response.status === 404) return stop("This is no longer there.", "/sources", "Open Sources");
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (regions().some(isSelected)) return;
  for (const region of regions()) swap(region, page.getElementById(region.id));
  status.textContent = isBusy() ? "" : "Finished.";
}

function swap(region, fresh) {
  if (!fresh || fresh.isEqualNode(region)) return;
  const focused = region.contains(document.activeElement) && document.activeElement;
  region.replaceWith(fresh);
  if (!focused) return;
  const twin = [...fresh.querySelectorAll("a, button")].find((each) => key(each) === key(focused));
  if (!twin) fresh.tabIndex = -1;
  (twin ?? fresh).focus({ preventScroll: true });
}

function stop(cause, href, textContent) {
  for (const region of regions()) delete region.dataset.busy;
  status.replaceChildren(`${cause} `, Object.assign(document.createElement("a"), { href, textContent }));
}

const key = (element) => element.getAttribute("href") ?? element.value;
const isBusy = () => regions().some((region) => "busy" in region.dataset);
const isSelected = (region) => !getSelection().isCollapsed && getSelection().containsNode(region, true);

while (isBusy()) {
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  // A page that is fetched takes the notice which a form leaves for the next one.
  if (document.hidden || document.querySelector("form[aria-busy=true]")) continue;
  await refresh().catch(() => (status.textContent = "The server does not answer. Trying again."));
}
