// Menus close at Escape or at a click elsewhere, and a list of columns shows that column's values.
const openMenus = () => document.querySelectorAll("details.menu[open]");

document.addEventListener("click", ({ target }) => {
  for (const menu of openMenus()) menu.open = menu.contains(target) || !target.isConnected;
});

document.addEventListener("keydown", (event) => {
  for (const menu of event.key === "Escape" ? openMenus() : []) {
    menu.open = false;
    menu.firstElementChild.focus();
  }
});

document.addEventListener("change", ({ target }) => {
  for (const list of target.matches("[data-shows]") ? target.form.querySelectorAll("[data-column]") : []) {
    list.hidden = list.disabled = list.dataset.column !== target.value;
  }
});
