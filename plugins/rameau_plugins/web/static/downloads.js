// A download is fetched first, so that a failure is shown on the page and not saved as a file.
import { element, longRequest, showFailure } from "./requests.js";

const KEPT_MS = 60_000;

async function fileOf(response) {
  const header = response.headers.get("Content-Disposition");
  const encoded = /filename\*=UTF-8''([^;]+)/.exec(header);
  const name = encoded ? decodeURIComponent(encoded[1]) : /filename="?([^";]+)/.exec(header)[1];
  return { download: name, href: URL.createObjectURL(await response.blob()) };
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[download]");
  if (!link) return;
  event.preventDefault();
  const links = link.closest(".toolbar") ?? link.parentElement;
  if (!links.nextElementSibling?.matches(".download")) links.after(element("div", { className: "download" }));
  const place = links.nextElementSibling;
  place.replaceChildren();
  link.closest("details.menu")?.removeAttribute("open");
  try {
    const file = await longRequest(place, link.href, {}, fileOf);
    element("a", file).click();
    setTimeout(() => URL.revokeObjectURL(file.href), KEPT_MS);
  } catch (error) {
    showFailure(place, error);
    place.querySelector("p")?.prepend(element("b", {}, "Nothing was downloaded. "));
  }
});
