// The first page: name an issue, read it, and start a run.

import { get, startRun } from "./api.js";
import { badge, button, fill, h, outsideLink, problem, waiting } from "./dom.js";
import { count } from "./words.js";

export function showStart(page) {
  const result = h("div.stack", { "aria-live": "polite" });
  const input = h("input", {
    required: true,
    placeholder: "https://github.com/owner/name/issues/42",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    oninput: (event) => (event.inputType === "insertFromPaste" ? preview() : forget()),
  });
  let latest = 0;

  // What is shown must never be an issue other than the one in the field.
  function forget() {
    fill(result);
    return ++latest;
  }

  async function preview() {
    const turn = forget();
    fill(result, waiting("Reading the issue…"));
    const shown = await get("/issue", { name: input.value }).then(issueCard, (error) =>
      problem(error.message),
    );
    if (turn === latest) fill(result, shown);
  }

  function onsubmit(event) {
    event.preventDefault();
    preview();
  }

  fill(
    page,
    h(
      "div.start.stack",
      h("h1", "Which issue shall we fix?"),
      h("p.muted", "autopr finds the code, writes a fix and tests it. Nothing is pushed until you approve."),
      h(
        "form.row",
        { onsubmit },
        h("label.grow", "Issue link, or owner/name#N", input),
        h("button.button", "Preview"),
      ),
      result,
    ),
  );
  input.focus();
}

function issueCard(issue) {
  const errors = h("div.slot");
  const comments = issue.comments.length + issue.unread_comments;
  return h(
    "article.card.stack",
    h(
      "p.row.muted",
      badge(issue.state === "open" ? "ok" : "warning", issue.state === "open" ? "Open" : "Closed"),
      outsideLink(issue.url, `${issue.repository}#${issue.number}`),
      `by ${issue.author} · ${count(comments, "comment")}`,
    ),
    h("h2", issue.title),
    issue.labels.length > 0 &&
      h(
        "ul.row.plain",
        { "aria-label": "Labels" },
        issue.labels.map((name) => h("li", badge("active", name))),
      ),
    issue.body ? h("div.prose", issue.body) : h("p.muted", "This issue has no description."),
    errors,
    h(
      "div.row.actions",
      h("p.muted", "The issue and parts of the code are sent to your model."),
      button(".primary", "Start run", errors, () => startRun(issue.repository, issue.number)),
    ),
  );
}
