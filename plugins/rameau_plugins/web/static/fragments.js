// Parts of a page that are fetched afterwards: `data-src`, with `data-fits` if they hold notation.
import { longRequest, showFailure, withArguments } from "./requests.js";

const SETTLE_MS = 150;
const running = new WeakMap();

export const figureWidth = () => document.querySelector("main").clientWidth - 32;

// Fills a place, and returns whether that worked. A later call for the place replaces this one.
export async function load(place, url) {
  const stop = new AbortController();
  running.get(place)?.abort();
  running.set(place, stop);
  place.ariaBusy = "true";
  try {
    place.innerHTML = await longRequest(place, withArguments(url, { width: figureWidth() }), {}, undefined, stop);
    return true;
  } catch (error) {
    showFailure(place, error);
    return false;
  } finally {
    if (running.get(place) === stop) place.ariaBusy = null;
  }
}

export function cancelLoading(place) {
  running.get(place)?.abort();
}

export function onNewWidth(action) {
  let [width, timer] = [figureWidth(), 0];
  addEventListener("resize", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (Math.abs(figureWidth() - width) < 24) return; // Not for a scroll bar that appears.
      width = figureWidth();
      action();
    }, SETTLE_MS);
  });
}

export const loaded = Promise.all([...document.querySelectorAll("div[data-src]")].map((place) => load(place, place.dataset.src)));

onNewWidth(() => document.querySelectorAll("[data-fits]").forEach((place) => load(place, place.dataset.src)));

document.addEventListener("toggle", ({ target }) => {
  if (target.open && target.dataset.src) load(target.lastElementChild, target.dataset.src);
}, true);
