// What is typed but not yet sent stays in the browser, under the address of its form.
const PREFIX = "rameau-draft:";
const saved = new WeakMap(); // The fields of each form as the server wrote them.

const fieldsOf = (form) => JSON.stringify([...new FormData(form)].filter(([name]) => name !== "view"));

function keyOf(form) {
  const address = new URLSearchParams(location.search);
  for (const name of ["at", "compare", "example", "row", "view"]) address.delete(name);
  return `${PREFIX}${location.pathname}#${form.id}?${form.dataset.draft || address}`;
}

export const isChanged = (form) => fieldsOf(form) !== saved.get(form);

export function keepDraft(form) {
  form.classList.toggle("changed", isChanged(form));
  if (isChanged(form)) localStorage.setItem(keyOf(form), fieldsOf(form));
  else forgetDraft(form);
}

export function forgetDraft(form) {
  localStorage.removeItem(keyOf(form));
}

export function forgetDrafts() {
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
}

export function restoreDraft(form) {
  const fields = JSON.parse(localStorage.getItem(keyOf(form)) ?? "null");
  if (!fields) return;
  // A link that names scores asks about those, whatever was ticked here before.
  const isByLink = performance.getEntriesByType("navigation")[0].type === "navigate";
  const isRestored = ({ name }) => !(name === "scores" && isByLink && new URLSearchParams(location.search).has(name));
  const ticks = [...form.querySelectorAll("[type=checkbox]")];
  const isTick = ([name, value]) => ticks.some((tick) => tick.name === name && tick.value === value);
  for (const tick of ticks.filter(isRestored)) tick.checked = fields.some(([name, value]) => tick.name === name && tick.value === value);
  for (const control of [...form.querySelectorAll("input:not([type]), select, textarea")].filter(isRestored)) {
    control.value = fields.findLast((field) => field[0] === control.name && !isTick(field))?.[1] ?? control.value;
  }
  form.classList.toggle("changed", isChanged(form));
  form.closest("details")?.setAttribute("open", "");
}

for (const form of document.querySelectorAll("form[data-draft]")) {
  saved.set(form, fieldsOf(form));
  restoreDraft(form);
  form.addEventListener("input", () => keepDraft(form));
}
