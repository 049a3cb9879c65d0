// The list of runs. As it is read again and again, it is also what notices that the server has gone.

import { get } from "./api.js";
import { button, fill, h, icon, problem, slot } from "./dom.js";
import { STATES, ago, issueName, issueTitle } from "./words.js";

const PAGE = 30;
const REFRESH_MS = 3000;

const nav = document.querySelector(".history");
const connection = slot((message) => message && problem(message));
const list = slot(draw);
let pages = 1;
let latest = 0;

fill(nav, h("h2", "Runs"), list.element);
fill(document.getElementById("connection"), connection.element);
setInterval(() => document.hidden || refreshHistory(), REFRESH_MS);

export async function refreshHistory() {
  const turn = ++latest;
  try {
    const runs = [];
    for (let page = 0; page < pages && runs.length === page * PAGE; page++) {
      runs.push(...(await get("/runs", { limit: PAGE, ...(page && { before: runs.at(-1).run_id }) })));
    }
    if (turn !== latest) return;
    const dated = runs.map((run) => ({ ...run, age: ago(run.created) }));
    keepingFocus(() => list.update(dated, location.hash, runs.length === pages * PAGE));
    connection.update("");
  } catch (error) {
    connection.update(error.message);
  }
}

/** The focus stays with its run as newer ones arrive. From "Older runs" it goes to what takes that place. */
function keepingFocus(redraw) {
  const controls = () => [...nav.querySelectorAll("a, button")];
  const focused = document.activeElement;
  const place = controls().indexOf(focused);
  redraw();
  if (place < 0) return;
  const same = focused.href && controls().find((control) => control.href === focused.href);
  (same ?? controls()[place])?.focus({ preventScroll: true });
}

function draw(runs, current, mayHaveMore) {
  if (!runs.length) return h("p", "No runs yet. Each one that you start is kept here.");
  const older = () => {
    pages++;
    return refreshHistory();
  };
  return [
    h(
      "ul.plain",
      runs.map((run) => h("li", entry(run, current))),
    ),
    mayHaveMore && button("", "Older runs", h("div"), older),
  ];
}

function entry(run, current) {
  const state = STATES[run.state];
  const href = `#/runs/${run.run_id}`;
  return h(
    "a",
    { href, title: run.issue_title, "aria-current": href === current && "page", "data-tone": state.tone },
    icon(state.icon),
    h(
      "span.grow",
      h("strong", issueTitle(run)),
      h("small", issueName(run)),
      h("small", h("span.toned", state.label), ` · ${run.age}`),
    ),
  );
}
