// Shows the page that the address names.

import { fill, h } from "./dom.js";
import { refreshHistory } from "./history.js";
import { showRun } from "./run.js";
import { showStart } from "./start.js";
import "./theme.js";

const main = document.querySelector("main");
let leaving = new AbortController();

function route() {
  leaving.abort();
  leaving = new AbortController();
  // A page of its own, so that a late reply for the one before draws on nothing.
  const page = h("div.slot");
  fill(main, page);
  document.title = "autopr";
  scrollTo(0, 0);
  const runId = location.hash.match(/^#\/runs\/(\w+)$/)?.[1];
  if (runId) showRun(page, runId, leaving.signal);
  else showStart(page);
  refreshHistory();
}

addEventListener("hashchange", route);
route();
