// Ticking scores: a box that ticks many, buttons that need a tick, and the name of the choice.
const MOST_NAMED = 3;

function nameTheChoice(menu) {
  const ticked = [...menu.querySelectorAll(":checked")].map((tick) => tick.parentElement.textContent.trim());
  const names = [...ticked, menu.querySelector("input:not([type])").value.trim()].filter(Boolean);
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  menu.firstElementChild.textContent = names.slice(0, MOST_NAMED).join(", ") + more || "choose scores";
}

function update() {
  for (const button of document.querySelectorAll("[data-needs-ticks]")) {
    button.disabled = !button.form.querySelector("[name=scores]:checked");
  }
  document.querySelectorAll("#scores").forEach(nameTheChoice);
}

document.addEventListener("input", ({ target }) => {
  const ticked = target.dataset.ticks ? document.querySelectorAll(`${target.dataset.ticks} [type=checkbox]`) : [];
  for (const tick of ticked) tick.checked = target.checked;
  const all = target.form?.querySelector("[value=mine]");
  if (all && target.checked && target.value.startsWith("mine:")) all.checked = false;
  update();
}, true);
update();
