// Choosing a chord of the score, and correcting it in the panel.
import { onNewWidth } from "./fragments.js";
import { breakLines, draw, followCorrection, lineArguments, lineAt, scoreAddress, tickInView } from "./lines.js";
import { argument, setArguments, setUpPanel } from "./panels.js";
import { request, showFailure } from "./requests.js";

const [score, panel, about, notices] = ["score", "chord", "about", "notices"].map((id) => document.getElementById(id));
const chord = () => panel.querySelector(".chord");
const numeralBox = () => panel.querySelector("input[name=label]");
let [show, queue, keys, aboutCount] = [null, Promise.resolve(), Promise.resolve(), 0];

// Steps are taken in turn, so that quick keys act on the chord that the last one led to.
function inTurn(step) {
  queue = queue.then(step).catch((error) => showFailure(panel.querySelector(".messages") ?? notices, error));
}

function press(find) {
  if (find().matches("input, select")) return find().focus();
  keys = keys.then(() => queue).then(() => find()?.click());
}

function markChosen() {
  const { at, span } = chord()?.dataset ?? {};
  for (const old of score.querySelectorAll(".chosen")) old.classList.remove("chosen");
  const chosen = score.querySelectorAll(`.harm[data-row="0"][data-start="${span}"], .note[data-start="${at}"]`);
  for (const each of chosen) each.classList.add("chosen");
}

function resumeTyping({ value, selectionStart = value.length, selectionEnd = value.length }) {
  Object.assign(numeralBox(), { value, selectionStart, selectionEnd }).focus({ preventScroll: true });
}

// A numeral that is being typed was begun after the step that this panel answers, so it stays.
function showPanel(html) {
  const box = numeralBox();
  const isTyping = box && box === document.activeElement;
  panel.innerHTML = html;
  show();
  if (isTyping) resumeTyping(box);
  setArguments({ at: chord().dataset.at });
  markChosen();
  lineAt(Number(chord().dataset.at))?.scrollIntoView({ block: "nearest" });
}

function choose(wanted, isPlayed) {
  inTurn(async () => {
    showPanel(await request(scoreAddress("/score/chord", wanted)));
    if (isPlayed) chord().dispatchEvent(new Event("play-chord", { bubbles: true }));
  });
}

async function showAbout() {
  const count = (aboutCount += 1);
  about.ariaBusy = "true";
  const html = await request(scoreAddress("/score/about")).catch((failure) => failure.message);
  if (count === aboutCount) Object.assign(about, { innerHTML: html, ariaBusy: null });
}

function correct(event) {
  event.preventDefault();
  const body = new FormData(event.target, event.submitter);
  const [shown, isTyped] = [chord().dataset.at, event.target.contains(numeralBox())];
  body.set("action", event.target.dataset.action);
  if (isTyped) {
    event.target.reset();
    panel.focus({ preventScroll: true });
  }
  inTurn(async () => {
    // A button is about the chord that was shown, and a numeral about the one that the keys led to.
    const at = (isTyped && chord()?.dataset.at) || shown;
    const line = lineAt(Number(at));
    const address = scoreAddress("/score/correct", { at, ...lineArguments(line) });
    const answer = await request(address, { method: "POST", body }, (response) => response.json()).catch((failure) => {
      if (isTyped && numeralBox()?.value === "") resumeTyping({ value: body.get("label") });
      throw failure;
    });
    draw(line, answer.line);
    if (!panel.hidden) showPanel(answer.panel);
    showNumerals(answer.numerals);
    followCorrection();
    showAbout();
  });
}

// The box of numerals follows the corrections, unless something else is being typed in it.
function showNumerals(text) {
  const box = document.querySelector("form:not(.changed) [name=numerals]");
  if (box) box.value = text;
}

if (score) {
  show = setUpPanel(panel, () => { setArguments({ at: null }); markChosen(); }, press);
  score.addEventListener("drawn", markChosen);
  score.addEventListener("chord", (event) => {
    event.preventDefault();
    choose({ at: event.target.dataset.start }, false);
  });
  about.addEventListener("click", ({ target }) => {
    const kind = target.closest("[data-open]")?.dataset.open;
    if (kind) choose(kind === "doubtful" ? { doubtful: "yes" } : { at: tickInView() }, true);
  });
  panel.addEventListener("click", ({ target }) => target.dataset.go && choose({ at: target.dataset.go }, true));
  panel.addEventListener("submit", correct);
  onNewWidth(() => breakLines(Number(argument("at") ?? tickInView())).then(markChosen));
  breakLines(Number(argument("at"))).then(() => {
    showAbout();
    if (argument("at") !== null) choose({ at: argument("at") }, false);
  });
}
