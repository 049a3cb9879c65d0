// The pull request's text, and the decision about it.

import { button, fill, h, icon, notice, outsideLink, problem, slot } from "./dom.js";

// A cancelled or failed run has a proposal if it stopped after its tests.
const REVIEWABLE_STATES = ["ready", "cancelled", "failed"];

/** `act(verb, body)` sends a decision and draws its result. */
export function review(act) {
  const title = h("input", { maxlength: 256, oninput: keepDraft });
  const body = h("textarea", { rows: 16, oninput: keepDraft });
  const asWritten = h("input", { type: "checkbox" });
  const vouching = h(
    "label.check",
    asWritten,
    "Keep the @mentions, closings and commands that I added (--as-written)",
  );
  const warnings = slot((messages) => messages.map((message) => notice("warning", message)));
  const replies = h("div.slot");
  const footer = slot(footerFor);
  const element = h(
    "section.card.stack",
    { "aria-label": "Pull request", hidden: true },
    h("h2", "Pull request"),
    h("label", "Title", title),
    h("label", "Body", body),
    vouching,
    warnings.element,
    replies,
    footer.element,
  );
  const focusFooter = () => footer.element.firstChild.focus();
  let run, isSending;

  // So that looking at another run, or a reload, loses no typing.
  function keepDraft() {
    sessionStorage.setItem(run.run_id, JSON.stringify({ title: title.value, body: body.value }));
  }

  function update(next) {
    const isNewState = next.state !== run?.state;
    run = next;
    element.hidden = !run.proposal;
    if (!run.proposal) return;
    const isReviewable = REVIEWABLE_STATES.includes(run.state);
    if (isNewState) {
      const text = (isReviewable && JSON.parse(sessionStorage.getItem(run.run_id))) || run.proposal;
      [title.value, body.value] = [text.title, text.body];
      if (!isSending) fill(replies, run.state === "failed" ? [] : run.errors.map(problem));
    }
    title.readOnly = body.readOnly = isSending || !isReviewable;
    vouching.hidden = title.readOnly;
    const published = run.step_log.filter((entry) => entry.stage === "create" && entry.warning);
    warnings.update(run.state === "approved" ? published.map((entry) => entry.message) : []);
    footer.update(isSending && isReviewable ? "publishing" : run.state, run.pr_url);
  }

  async function approve(confirm) {
    isSending = true;
    update(run);
    focusFooter();
    try {
      await act("approve", { title: title.value, body: body.value, as_written: asWritten.checked, confirm });
    } catch (error) {
      fill(replies, error.question ? question(error.question) : problem(error.message));
    }
    isSending = false;
    update(run);
    (replies.firstChild ?? footer.element.firstChild).focus();
  }

  function question(text) {
    const yes = button(".primary", "Yes, go ahead", replies, () => approve(text));
    const no = button("", "Not now", replies, focusFooter);
    const asked = notice(
      "warning",
      text,
      h("p", "Nothing has been sent to GitHub yet."),
      h("div.row", yes, no),
    );
    asked.classList.add("question");
    return asked;
  }

  function footerFor(state, url) {
    const line = (...content) => h("div.row.actions", { tabindex: "-1", role: "status" }, content);
    if (state === "publishing") return line(icon("active"), "Opening the pull request…");
    if (state === "approved") return line(icon("ok"), "Approved.", outsideLink(url, "See the pull request"));
    if (state === "rejected") return line("Rejected. This fix will not be published from here.");
    return line(
      h(
        "p.muted",
        `Approving pushes a branch and opens a ${run.proposal.draft ? "draft " : ""}pull request in ${run.repo}.`,
      ),
      h(
        "div.row",
        button(".danger", "Reject", replies, () => act("reject").then(focusFooter)),
        button(".primary", "Approve", replies, () => approve()),
      ),
    );
  }

  return { element, update };
}
