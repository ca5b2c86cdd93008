// Requests to the server: their failures, their progress, and cancelling them.
const POLL_MS = 400;

export const element = (tag, properties = {}, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

// A failure, as HTML to show.
export class Failure extends Error {
  static saying(text) {
    return new Failure(element("div", { className: "problem error", role: "alert" }, element("p", {}, text)).outerHTML);
  }
}

export function withArguments(url, changes) {
  const changed = new URL(url, location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === undefined) changed.searchParams.delete(name);
    else changed.searchParams.set(name, value);
  }
  return changed;
}

// Returns the body of an answer, as `read` gives it, or throws a Failure. An abort is passed on.
export async function request(url, options = {}, read = (response) => response.text()) {
  try {
    const response = await fetch(url, { ...options, headers: { "Rameau-Fragment": "yes", ...options.headers } });
    if (!response.ok) throw new Failure(await response.text());
    return await read(response);
  } catch (error) {
    if (error instanceof Failure || options.signal?.aborted) throw error;
    throw Failure.saying("Rameau does not answer. Start it again, and then try once more. What you have typed is kept.");
  }
}

// As `request`, with a progress bar and a button to cancel it in `place`. `stop` cancels it too.
export async function longRequest(place, url, options = {}, read = undefined, stop = new AbortController()) {
  const job = String(Math.random());
  const [text, bar] = [element("span", {}, "Working…"), element("progress")];
  const cancel = element("button", { type: "button", onclick: () => stop.abort("cancelled") }, "Cancel");
  const box = element("div", { className: "working", role: "status" }, bar, text, cancel);
  const timer = setInterval(async () => {
    const state = await request(`/progress?job=${job}`, {}, (answer) => answer.json()).catch(() => ({}));
    if (state.total) Object.assign(bar, { max: state.total, value: state.done });
    else bar.removeAttribute("value");
    if (state.doing) text.textContent = state.total ? `${state.doing}: ${state.done} of ${state.total}` : `${state.doing}…`;
  }, POLL_MS);
  place.prepend(box);
  try {
    return await request(url, { ...options, signal: stop.signal, headers: { "Rameau-Job": job } }, read);
  } catch (error) {
    if (stop.signal.reason === "cancelled") throw Failure.saying("Cancelled. The work that was finished need not be done again.");
    throw error;
  } finally {
    clearInterval(timer);
    box.remove();
  }
}

// Shows a failure in a place, and returns nothing for a request that another has replaced.
export function showFailure(place, error) {
  if (error instanceof Failure) {
    place.innerHTML = error.message;
    place.scrollIntoView({ block: "nearest" });
  } else if (error.name !== "AbortError") throw error;
}
