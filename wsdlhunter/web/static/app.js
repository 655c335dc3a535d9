// Conveniences only: every page works without this script.
"use strict";

const root = document.documentElement;
root.classList.add("js");

function remembered(name, value) {
  try {
    if (value) localStorage.setItem(name, value);
    return localStorage.getItem(name);
  } catch {
    return null; // Storage may be turned off.
  }
}

if (remembered("theme")) root.dataset.theme = remembered("theme");

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  remembered("theme", root.dataset.theme);
}

async function copy(button) {
  const source = button.closest(".snippet").querySelector("pre");
  try {
    await navigator.clipboard.writeText(source.textContent);
  } catch {
    // Browsers keep the clipboard from plain http pages of other machines.
    getSelection().selectAllChildren(source);
    document.execCommand("copy");
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

// A live part is fetched again, until the server sends it without `data-live`.
async function follow() {
  const part = document.querySelector("[data-live]");
  if (!part) return;
  try {
    const response = await fetch(location.href);
    if (response.redirected) return location.replace(response.url);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.querySelector("[data-live]");
    if (!fresh) return location.reload();
    const focused = part.contains(document.activeElement) && document.activeElement.href;
    if (fresh.innerHTML !== part.innerHTML) {
      part.replaceWith(fresh);
      [...fresh.querySelectorAll("a")].find((link) => link.href === focused)?.focus();
    }
  } catch {
    // The server may be restarting.
  }
  setTimeout(follow, 1000);
}

// The server says which spider the form would run, as it is filled in.
let asking;
function announceSpider(form) {
  clearTimeout(asking);
  const mine = (asking = setTimeout(async () => {
    const fields = new URLSearchParams(new FormData(form));
    for (const secret of ["form_key", "token"]) fields.delete(secret);
    if (fields.get("url").includes("@")) return; // A password must not get into an address.
    const response = await fetch(`/crawl?${fields}`).catch(() => null);
    const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
    const plan = page.getElementById("spider");
    if (plan && asking === mine) document.getElementById("spider").textContent = plan.textContent;
  }, 250));
}

document.addEventListener("input", ({ target }) => {
  if (target.form?.id === "crawl" && target.name !== "token") announceSpider(target.form);
});

document.addEventListener("click", ({ target }) => {
  if (target.closest(".theme")) switchTheme();
  if (target.matches(".copy")) copy(target);
});

document.addEventListener("keydown", (event) => {
  const box = document.getElementById("q");
  const busy = event.ctrlKey || event.metaKey || event.target.matches("input, select, textarea");
  if (event.key === "/" && box && !busy) {
    event.preventDefault();
    box.focus();
    box.select();
  }
});

document.addEventListener("DOMContentLoaded", () => {
  if (matchMedia("(max-width: 52rem)").matches) document.querySelector(".facets")?.removeAttribute("open");
  setTimeout(follow, 500);
});
