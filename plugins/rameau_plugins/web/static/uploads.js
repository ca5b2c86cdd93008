// Files, folders and zips, dropped anywhere or chosen with a button.
import { go } from "./forms.js";
import { Failure, longRequest, showFailure } from "./requests.js";

const NOTICE = "rameau-notice";
const limits = JSON.parse(document.body.dataset.limits);
const form = document.getElementById("upload");
const notices = document.getElementById("notices");

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath, await new Promise((done, fail) => entry.file(done, fail))]];
  const [reader, files] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const each of batch) if (!each.name.startsWith(".")) files.push(...(await filesUnder(each)));
  }
  return files;
}

// Of a file that Rameau cannot use, only the name is sent. The others are read now, so that a
// file which cannot be read is not taken for a server that does not answer.
async function formOf(files) {
  const body = new FormData(form);
  const visible = files.filter(([path]) => !/(^|\/)(\.|__MACOSX\/)/.test(path));
  const isUsed = ([path]) => limits.suffixes.some((suffix) => path.toLowerCase().endsWith(suffix));
  const bytes = visible.filter(isUsed).reduce((sum, [, file]) => sum + file.size, 0);
  if (!visible.length) throw Failure.saying("There are no files in what you added.");
  if (bytes > limits.bytes || visible.length > limits.files) throw Failure.saying(limits.excess);
  for (const [path, file] of visible) {
    const content = isUsed([path]) && (await file.arrayBuffer().catch(() => {
      throw Failure.saying(`${file.name} cannot be read, so nothing was added. If it was being saved, add it again.`);
    }));
    body.append("file", new Blob(content ? [content] : []), path);
  }
  return body;
}

async function add(listed) {
  notices.replaceChildren();
  notices.scrollIntoView({ block: "nearest" });
  try {
    const files = await listed.catch(() => {
      throw Failure.saying("What you dropped cannot be read, so nothing was added. Choose it with the button instead.");
    });
    const options = { method: "POST", body: await formOf(files) };
    const answer = await longRequest(notices, "/library/add", options, (response) => response.json());
    notices.innerHTML = answer.notice;
    if (answer.go === null) return;
    sessionStorage.setItem(NOTICE, answer.notice);
    notices.replaceChildren();
    go(answer.go);
  } catch (error) {
    showFailure(notices, error);
  }
}

form.addEventListener("change", ({ target }) => {
  const files = [...target.files].map((file) => [file.webkitRelativePath || file.name, file]);
  target.value = ""; // So that the same file can be chosen again.
  if (files.length) add(Promise.resolve(files));
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.choose) document.getElementById(target.dataset.choose).click();
});

const hasFiles = (event) => event.dataTransfer.types.includes("Files");

document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const lists = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesUnder(entry) : [[file.name, file]];
  });
  add(Promise.all(lists).then((each) => each.flat()));
});

notices.innerHTML = sessionStorage.getItem(NOTICE) ?? "";
sessionStorage.removeItem(NOTICE);
