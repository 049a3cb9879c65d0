// A run's page, kept up to date from its stream.

import { get, post, startRun } from "./api.js";
import { changes } from "./diff.js";
import { badge, button, fill, h, icon, notice, outsideLink, problem, slot } from "./dom.js";
import { costLine, evidenceCard, locatedCard, planCard } from "./findings.js";
import { refreshHistory } from "./history.js";
import { pipeline } from "./pipeline.js";
import { review } from "./review.js";
import { STATES, ago, issueName, issueTitle } from "./words.js";

const RECHECK_MS = 3000;
const CANCELLABLE = ["queued", "needs_consent", "working"];

export async function showRun(page, id, leaving) {
  const errors = h("div.slot");
  const title = h("h1", { tabindex: "-1" });
  const [about, actions, outcome] = [slot(aboutLine), slot(actionFor), slot(outcomeOf)];
  const [plan, located, evidence, cost] = [planCard, locatedCard, evidenceCard, costLine].map(slot);
  const [graph, diff, form] = [pipeline(), slot((files) => changes(id, files)), review(act)];
  let run, stream;

  // The list is what reports a lost server.
  const statusIfReachable = () => get(`/status/${id}`).catch(() => null);

  async function act(verb, body) {
    try {
      draw(await post(`/runs/${id}/${verb}`, body));
    } catch (error) {
      // Before the refusal is shown, since a change of state that came after it would clear it.
      draw((await statusIfReachable()) ?? run);
      throw error;
    } finally {
      refreshHistory();
    }
  }

  function draw(next) {
    if (leaving.aborted) return;
    const hadFocus = page.contains(document.activeElement);
    if (run && next.state !== run.state) refreshHistory();
    run = next;
    title.textContent = issueTitle(run);
    document.title = `${STATES[run.state].label} · ${issueName(run)} · autopr`;
    about.update(run.state, issueName(run), run.issue_url, ago(run.created));
    actions.update(CANCELLABLE.includes(run.state), run.status === "failed" || run.state === "rejected");
    outcome.update(run.state, run.errors, run.consent, run.pr_url, run.proposal?.draft);
    graph.update(run);
    plan.update(run.plan);
    located.update(run.located);
    evidence.update(run.proposal?.evidence);
    cost.update(run.cost);
    diff.update(run.diffs);
    form.update(run);
    if (hadFocus && !page.contains(document.activeElement)) title.focus({ preventScroll: true });
    if (STATES[run.state].isBusy) follow();
    else unfollow();
  }

  function follow() {
    stream ??= Object.assign(new EventSource(`/runs/${id}/events`), {
      onmessage: (event) => draw(JSON.parse(event.data)),
      onerror: unfollow,
    });
  }

  function unfollow() {
    stream?.close();
    stream = null;
  }

  // For a stream that broke, and for what somebody does in another tab.
  async function recheck() {
    if (stream || document.hidden) return;
    const before = run;
    const next = await statusIfReachable();
    if (next && run === before) draw(next);
  }

  function actionFor(canCancel, canRepeat) {
    return [
      canCancel && button(".danger", "Cancel run", errors, () => act("cancel")),
      canRepeat && button("", "Run again", errors, () => startRun(run.repo, run.issue_number)),
    ];
  }

  function outcomeOf(state, messages, consent, url, isDraft) {
    const answer = (allow) => () => act("consent", { command: consent.command, allow });
    if (state === "failed") return messages.map(problem);
    if (state === "queued") return notice("idle", "Waiting for a free worker.");
    if (state === "cancelling")
      return notice("idle", "Stopping the run, and removing its copy of the repository.");
    if (state === "cancelled") return notice("idle", "This run was cancelled. Nothing was pushed.");
    if (state === "ready" && isDraft)
      return notice("warning", "This fix would open as a draft. Its body says why.");
    if (state === "approved") return notice("ok", "The pull request was opened.", outsideLink(url, url));
    if (state !== "needs_consent") return null;
    return notice(
      "warning",
      `${run.repo} wants to run a set-up command`,
      h(
        "p",
        "It runs code that you have not checked out, with the network on. Without it, the tests may not work.",
      ),
      h("pre.command", consent.command),
      h(
        "div.row",
        button(".primary", "Run it", errors, answer(true)),
        button("", "Go on without it", errors, answer(false)),
      ),
    );
  }

  try {
    draw(await get(`/status/${id}`));
  } catch (error) {
    fill(page, problem(error.message));
    return;
  }
  if (leaving.aborted) return;
  fill(
    page,
    h("div.heading.row", h("div.stack", about.element, title, cost.element), actions.element),
    errors,
    outcome.element,
    graph.element,
    h(
      "div.findings",
      [plan, evidence, located].map((part) => part.element),
    ),
    diff.element,
    form.element,
  );
  title.focus({ preventScroll: true });
  const timer = setInterval(recheck, RECHECK_MS);
  leaving.addEventListener("abort", () => {
    clearInterval(timer);
    unfollow();
  });
}

function aboutLine(state, name, url, age) {
  const { tone, label, icon: picture } = STATES[state];
  return h("p.row.muted", badge(tone, icon(picture), label), outsideLink(url, name), `started ${age}`);
}
