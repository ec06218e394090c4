// Keeps the page up to date, and sends its forms without leaving it.

import { morph } from "./morph.js";

const REFRESH_MS = 1000;
/** A page that is slow to render waits this many times as long before it asks again. */
const REST_FACTOR = 4;
const SETTLE_MS = 700;
const NOTICE_MS = 6000;
const CARRIED_NOTICE = "notice";

const live = element("live");
const notices = element("notices");
const offline = element("offline");
let version = "";
let refreshes = 0;

/**
 * @param {string} id
 * @param {Document} within
 * @returns {HTMLElement}
 */
function element(id, within = document) {
  const found = within.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @param {string} html
 * @returns {Document}
 */
function parse(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

/** @returns {Map<Element, string>} where each button that sends a form is */
function buttonPlaces() {
  const buttons = [...live.querySelectorAll("button[type=submit]")];
  return new Map(buttons.map((button) => [button, JSON.stringify(button.getBoundingClientRect())]));
}

/** @type {WeakMap<Element, number>} */
const settling = new WeakMap();

/**
 * Ignores clicks that were aimed at what was there before.
 * @param {Element} button
 */
function settle(button) {
  button.setAttribute("aria-disabled", "true");
  clearTimeout(settling.get(button));
  settling.set(button, setTimeout(() => button.removeAttribute("aria-disabled"), SETTLE_MS));
}

async function refresh() {
  const turn = ++refreshes;
  try {
    const response = await fetch(location.href, { headers: { "If-None-Match": version } });
    const html = await response.text();
    offline.hidden = true;
    if (response.status === 304 || turn !== refreshes) return;
    version = response.headers.get("ETag") ?? "";
    const [page, before] = [parse(html), buttonPlaces()];
    document.title = page.title;
    // A page that was live stays so, and recovers from a passing failure.
    const wanted = element("live", page);
    wanted.toggleAttribute("data-still", live.hasAttribute("data-still"));
    morph(live, wanted);
    for (const [button, place] of buttonPlaces()) {
      if (before.get(button) !== place) settle(button);
    }
  } catch {
    offline.hidden = false;
  }
}

async function keepFresh() {
  const start = performance.now();
  await refresh();
  const rest = Math.max(REFRESH_MS, (performance.now() - start) * REST_FACTOR);
  setTimeout(keepFresh, document.hidden ? rest * REST_FACTOR : rest);
}

/**
 * Shows how an action ended. A failure or a warning stays until it is dismissed.
 * @param {string} html
 */
function notify(html) {
  const shown = [...parse(html).querySelectorAll(".toast")];
  notices.replaceChildren(...shown);
  for (const notice of shown.filter((notice) => notice.matches(".good"))) {
    setTimeout(() => notice.remove(), NOTICE_MS);
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function send(form, button) {
  const body = new URLSearchParams();
  for (const [name, value] of new FormData(form, button)) body.append(name, String(value));
  const action = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const response = await fetch(action, { method: "POST", body });
  const [html, next] = [await response.text(), response.headers.get("Location")];
  if (next) {
    sessionStorage.setItem(CARRIED_NOTICE, html);
    location.assign(next);
    return;
  }
  /** @type {HTMLElement | null} */ (form.closest(":popover-open"))?.hidePopover();
  notify(html);
  if (!response.ok) return;
  await refresh();
  form.reset();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.getAttribute("method") === "get") return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy") || event.submitter?.hasAttribute("aria-disabled")) return;
  form.setAttribute("aria-busy", "true");
  send(form, event.submitter)
    .catch(() => (offline.hidden = false))
    .finally(() => form.removeAttribute("aria-busy"));
});

document.addEventListener("click", async (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (button?.dataset.dismiss !== undefined) button.closest(".toast")?.remove();
  if (button?.dataset.copy === undefined) return;
  await navigator.clipboard.writeText(button.dataset.copy);
  const notice = document.createElement("div");
  notice.className = "toast good";
  notice.textContent = document.body.dataset.copied ?? "";
  notify(notice.outerHTML);
});

notify(sessionStorage.getItem(CARRIED_NOTICE) ?? "");
sessionStorage.removeItem(CARRIED_NOTICE);
if (!live.hasAttribute("data-still")) {
  setTimeout(keepFresh, REFRESH_MS);
  document.addEventListener("visibilitychange", refresh);
}
