// Shows the page that the address names.

import { openSite } from "./api.js";
import { fill } from "./dom.js";
import { harnessPage } from "./harness/page.js";
import { notices, runHeader } from "./header.js";
import { Live } from "./live.js";
import { here } from "./route.js";
import { runPage } from "./run/page.js";
import { treePage } from "./tree.js";
import { wallPage } from "./wall.js";

const site = await openSite().catch((error) => {
  notices([error.message]);
  throw error;
});
let run = null;
let page = null;

function show() {
  const route = here();
  const name = site.sweep || site.tree ? route.run : "";
  if (run?.name !== name) {
    run?.life.abort();
    page?.life.abort();
    run = page = null;
    notices([]);
    if (name !== undefined) {
      const life = new AbortController();
      run = { name, life, live: new Live(name, life.signal) };
      run.live.addEventListener("change", () => runHeader(site, run.live));
    }
  }
  const make = !run ? (site.tree ? treePage : wallPage) : route.page === "harness" ? harnessPage : runPage;
  if (page?.make !== make) {
    page?.life.abort();
    const life = new AbortController();
    page = { make, life, ...make(run?.live ?? site, life.signal) };
    fill(document.getElementById("main"), page.element);
  }
  if (run) runHeader(site, run.live);
  page.show(route);
}

addEventListener("hashchange", () => {
  for (const open of document.querySelectorAll("dialog")) open.close();
  show();
});
show();
