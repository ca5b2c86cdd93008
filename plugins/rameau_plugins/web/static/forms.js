// Forms that change something: `data-post`. A mistake is shown beside what was typed.
import { forgetDraft, forgetDrafts } from "./drafts.js";
import { request, showFailure } from "./requests.js";

// Goes to an address, or loads this one again.
export function go(address) {
  if (!address || new URL(address, location.href).href === location.href) location.reload();
  else location.assign(address);
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  const { post, confirm: question, forgets } = { ...form.dataset, ...submitter?.dataset };
  if (!post) return;
  event.preventDefault();
  if (form.ariaBusy || (question && !confirm(question))) return;
  form.ariaBusy = "true";
  try {
    const body = new FormData(form, submitter);
    const answer = await request(post, { method: "POST", body }, (response) => response.json());
    if (forgets !== undefined) forgetDrafts();
    forgetDraft(form);
    if (answer.back) history.replaceState(null, "", answer.back);
    go(answer.go);
  } catch (error) {
    form.ariaBusy = null;
    showFailure(form.querySelector(".messages") ?? document.getElementById("notices"), error);
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});

// A page that the browser kept for Back may show work that has changed since.
addEventListener("pageshow", (event) => event.persisted && location.reload());
