// A panel at the foot of the window: its keys, closing it, and its part of the address.
import { withArguments } from "./requests.js";

export const argument = (name) => new URLSearchParams(location.search).get(name);

export function setArguments(changes) {
  history.replaceState(null, "", withArguments(location.href, changes));
}

// `press` is given each control whose `data-key` is pressed, as a function that finds it.
export function setUpPanel(panel, onClose, press = (find) => find()?.click()) {
  let opener;

  function close() {
    const hadFocus = panel.contains(document.activeElement);
    panel.hidden = true;
    panel.replaceChildren();
    onClose();
    if (hadFocus && opener?.isConnected) opener.focus({ preventScroll: true });
  }

  panel.addEventListener("click", ({ target }) => target.closest("[data-close]") && close());
  document.addEventListener("keydown", (event) => {
    if (panel.hidden || event.altKey) return;
    if (event.key === "Escape") return close();
    if (event.target.matches("input, select, textarea")) return;
    const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
    if ((event.ctrlKey || event.metaKey) && !isUndo) return;
    const name = isUndo ? "u" : (event.shiftKey && event.key.startsWith("Arrow") ? "Shift+" : "") + event.key;
    const find = () => [...panel.querySelectorAll("[data-key]")].find((control) => control.dataset.key === name);
    if (!find()) return;
    event.preventDefault();
    press(find);
  });
  // The page can then be scrolled until its end is above the panel.
  new ResizeObserver(() => document.documentElement.style.setProperty("--panel", `${panel.offsetHeight}px`)).observe(panel);

  return function show() {
    if (!panel.contains(document.activeElement) && document.activeElement !== document.body) opener = document.activeElement;
    panel.hidden = false;
    document.documentElement.style.setProperty("--panel", `${panel.offsetHeight}px`);
    panel.focus({ preventScroll: true });
  };
}
