// The lines of a score. Each is engraved when it comes near the window, and again once it is stale.
import { figureWidth, load } from "./fragments.js";
import { request, showFailure, withArguments } from "./requests.js";

const PAUSE_MS = 4000;
const score = document.getElementById("score");
const near = new Set();
const watcher = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) isIntersecting ? near.add(target) : near.delete(target);
  fill();
}, { rootMargin: "700px" });
let [width, state, isFilling, pause] = [0, 0, false, null];

// Returns an address with this view's piece and comparison.
export const scoreAddress = (path, more = {}) => withArguments(path + location.search, { at: null, ...more });
export const lineAt = (tick) => [...score.querySelectorAll(".line")].find((line) => tick < line.dataset.until);
export const lineArguments = (line) => ({ first: line.dataset.first, stop: line.dataset.stop, width });

// Lines differ in height, so drawing one must not push the chosen chord behind the panel.
export function draw(line, svg) {
  const chosen = score.querySelector(".line:has(.chosen)");
  const { top, bottom } = chosen?.getBoundingClientRect() ?? {};
  const wasInView = top >= 0 && bottom <= innerHeight - document.getElementById("chord").offsetHeight;
  line.innerHTML = svg;
  if (wasInView) chosen.scrollIntoView({ block: "nearest" });
  line.dispatchEvent(new Event("drawn", { bubbles: true }));
}

async function fill() {
  if (isFilling) return;
  isFilling = true;
  const distance = (line) => Math.abs(line.getBoundingClientRect().top - innerHeight / 4);
  const next = () => [...near].filter((line) => "stale" in line.dataset).sort((a, b) => distance(a) - distance(b))[0];
  for (let line; (line = next()); ) {
    const asked = state;
    try {
      const svg = await request(scoreAddress("/score/line", { ...lineArguments(line), quick: pause }));
      if (asked === state) draw(line, svg);
    } catch (error) {
      showFailure(line, error);
    }
    if (asked === state) delete line.dataset.stale;
  }
  isFilling = false;
}

function markStale() {
  state += 1;
  for (const line of score.querySelectorAll(".line")) line.dataset.stale = "";
  fill();
}

// The phrases of a long piece are slow to find again, so that waits for a pause in the corrections.
export function followCorrection() {
  clearTimeout(pause);
  pause = setTimeout(() => {
    pause = null;
    markStale();
  }, PAUSE_MS);
  markStale();
}

// Breaks the score into lines for the window's width, beginning with the line of a tick.
export async function breakLines(tick) {
  width = figureWidth();
  if (!(await load(score, scoreAddress("/score/lines", { at: tick })))) return;
  watcher.disconnect();
  near.clear();
  score.style.setProperty("--line-height", `${score.querySelector("svg").getBoundingClientRect().height}px`);
  if (tick > 0) lineAt(tick)?.scrollIntoView({ block: "center" });
  for (const line of score.querySelectorAll(".line")) watcher.observe(line);
}

// Returns the first tick that can be seen, or 0 at the top of the score.
export function tickInView() {
  const lines = [...score.querySelectorAll(".line")];
  const isScrolled = lines[0]?.getBoundingClientRect().bottom < 0;
  return isScrolled ? Number(lines.find((line) => line.getBoundingClientRect().bottom > innerHeight / 2)?.dataset.from ?? 0) : 0;
}
