// The form of a question. Its answer is hidden for as long as the form asks something else.
import { forgetDraft, isChanged, keepDraft, restoreDraft } from "./drafts.js";
import { go } from "./forms.js";
import { load, loaded } from "./fragments.js";

const [form, options, answer] = ["question", "options", "answer"].map((id) => document.getElementById(id));

function hideOtherAnswer() {
  if (!answer) return;
  answer.hidden = isChanged(form);
  document.getElementById("changed").hidden = !answer.hidden;
  if (answer.hidden) document.querySelector("#example [data-close]")?.click();
}

async function showOptions() {
  const query = form.elements.query?.value;
  if (!query || query === options.dataset.query) return;
  options.dataset.query = query;
  options.replaceChildren();
  await load(options, `/ask/options?query=${encodeURIComponent(query)}`);
}

// Returns a form's address without the fields that are empty or as usual.
function addressOf(asked) {
  const isUsual = ([name, value]) => !value.trim() || asked.elements[name].dataset?.usual === value;
  return `/ask?${new URLSearchParams([...new FormData(asked)].filter((field) => !isUsual(field)))}`;
}

if (form) {
  form.addEventListener("input", async ({ target }) => {
    // Another question has other columns.
    if (target.name === "query") for (const name of ["where", "count_by"]) form.elements[name].value = "";
    hideOtherAnswer();
    await showOptions();
    keepDraft(form);
    hideOtherAnswer();
  });
  document.addEventListener("submit", (event) => {
    event.preventDefault();
    if (answer) forgetDraft(form);
    go(addressOf(event.target));
  });
  hideOtherAnswer();
  showOptions().then(() => restoreDraft(form));
  // A filter that failed can only be mended where it can be seen.
  const isRefined = ["where", "count_by", "by"].some((name) => form.elements[name].value);
  loaded.then((worked) => {
    document.getElementById("more").open ||= isRefined && !worked.every(Boolean);
    if (!scrollY && answer?.getBoundingClientRect().top > 0.7 * innerHeight) answer.scrollIntoView();
  });
}
