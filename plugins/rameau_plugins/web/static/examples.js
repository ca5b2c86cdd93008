// The examples behind a row or a bar of an answer, one at a time.
import { cancelLoading, load, loaded, onNewWidth } from "./fragments.js";
import { argument, setArguments, setUpPanel } from "./panels.js";

const [answer, panel] = ["answer", "example"].map((id) => document.getElementById(id));
let show;

function markChosen() {
  for (const old of answer.querySelectorAll(".chosen")) old.classList.remove("chosen");
  const wanted = argument("row") ? `[data-row="${argument("row") - 1}"]` : `[data-example="${Number(argument("example"))}"]`;
  for (const each of answer.querySelectorAll(`button${wanted}, .chart ${wanted}`)) each.classList.add("chosen");
}

async function open(changes) {
  setArguments(changes);
  markChosen();
  show();
  await load(panel, `/ask/example${location.search}`);
  if (!panel.hidden) show();
}

if (answer && panel) {
  show = setUpPanel(panel, () => {
    cancelLoading(panel);
    setArguments({ row: null, example: null });
    markChosen();
  });
  answer.addEventListener("click", ({ target }) => {
    if (!target.closest("[data-linked]")) return;
    const { row, example } = (target.closest("tr")?.querySelector("button") ?? target.closest("[data-row]"))?.dataset ?? {};
    if (row) open({ row: Number(row) + 1, example: 1 });
    else if (example) open({ row: null, example });
  });
  panel.addEventListener("click", ({ target }) => target.dataset.example && open({ example: target.dataset.example }));
  onNewWidth(() => panel.hidden || open({}));
  loaded.then((worked) => worked.every(Boolean) && (argument("example") || argument("row")) && open({}));
}
