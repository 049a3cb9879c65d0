// The steps, the progress bar and the log.

import { h, icon, slot } from "./dom.js";
import { STATES, clock, count } from "./words.js";

const WORDS = { idle: "not started", active: "in progress", ok: "done", warning: "warning", error: "failed" };

export function pipeline() {
  const graph = slot((steps) => h("ol.steps.plain", { "aria-label": "Steps" }, steps.map(step)));
  const bar = h("progress", { max: 1, "aria-label": "Progress" });
  const size = h("span");
  const entries = h("div.entries");
  const scroller = h("div.tail", { role: "log", tabindex: "0", "aria-label": "Log" }, entries);
  const log = h("details.log", h("summary", h("strong", "Log"), size), scroller);
  let status;

  function update(run) {
    graph.update(run.steps);
    bar.value = run.progress;
    bar.dataset.tone = STATES[run.state].tone;
    // Once there is a fix, the room is better spent on that.
    if (run.status !== status) log.open = run.status !== "done";
    status = run.status;

    for (const entry of run.step_log.slice(entries.children.length)) {
      entries.append(line(entry, run.step_log[0].time));
    }
    log.hidden = !run.step_log.length;
    size.textContent = count(run.step_log.length, "line");
  }

  return {
    element: h("section.card.pipeline", { "aria-label": "Pipeline" }, graph.element, bar, log),
    update,
  };
}

const step = ({ name, state }) =>
  h(
    "li",
    { "data-tone": state, title: WORDS[state], "aria-current": state === "active" && "step" },
    h("span.node", icon(state)),
    name[0].toUpperCase() + name.slice(1),
    h("span.unseen", `: ${WORDS[state]}`),
  );

const line = (entry, start) =>
  h(
    "div",
    { "data-tone": entry.warning && "warning" },
    h("span.muted", clock(entry.time - start)),
    h("span.muted", entry.stage),
    h("span.prose", entry.warning && "warning: ", entry.message),
  );
