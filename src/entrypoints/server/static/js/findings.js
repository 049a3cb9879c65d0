// What a run found and what it cost.

import { badge, h, icon } from "./dom.js";
import { clock, count, figure } from "./words.js";

const FIRST_FILES = 3;
const CONFIDENCE = { high: "ok", medium: "warning", low: "error" };
const VERDICTS = { passed: ["ok", "Passed"], failed: ["error", "Failed"], untested: ["warning", "Untested"] };
const REGRESSION = {
  proven: ["ok", "Tests fail without the fix, and pass with it."],
  unloadable: ["warning", "Its tests do not load without the fix, so they may not catch the old behaviour."],
  passes_anyway: ["warning", "Its tests also pass without the fix, so they prove nothing."],
  no_test: ["warning", "No test was added or changed."],
  no_fix: ["warning", "Only test files changed."],
  unclear: ["warning", "Its tests could not be shown to fail without the fix."],
};
const TEST_LISTS = {
  only: ["warning", "Only these ran"],
  new_failures: ["error", "New failures"],
  old_failures: ["idle", "Failing before too"],
  flaky: ["warning", "Flaky"],
  fixed: ["idle", "Now passing"],
  added: ["idle", "Added"],
  changed: ["warning", "Changed"],
  contradicted: ["error", "Failing in their original version"],
  removed: ["error", "Removed"],
  newly_skipped: ["error", "Now skipped"],
  changed_files: ["idle", "Test files edited"],
};

const card = (title, badges, ...content) =>
  h("section.card.stack", { "aria-label": title }, h("div.row", h("h2.grow", title), badges), content);

const fileList = (files, note) =>
  h(
    "ol.files.stack.plain",
    files.map((file) => h("li", h("code", file.path), h("span.muted", file[note]))),
  );

export function planCard(plan) {
  if (!plan) return null;
  return card(
    "Plan",
    [
      badge("idle", plan.kind.replace("_", " ")),
      badge(CONFIDENCE[plan.confidence], `${plan.confidence} confidence`),
    ],
    h("p", plan.summary),
    plan.steps.length > 0 &&
      h(
        "ol",
        plan.steps.map((step) => h("li", step)),
      ),
    fileList(plan.files, "change"),
    plan.questions.map((question) => h("p.muted", `Open question: ${question}`)),
  );
}

export function locatedCard(files) {
  if (!files.length) return null;
  const rest = files.slice(FIRST_FILES);
  return card(
    "Located files",
    null,
    fileList(files.slice(0, FIRST_FILES), "why"),
    rest.length > 0 && h("details", h("summary", count(rest.length, "more file")), fileList(rest, "why")),
  );
}

export function evidenceCard(evidence) {
  if (!evidence) return null;
  const [tone, verdict] = VERDICTS[evidence.verdict];
  const [proofTone, proof] = REGRESSION[evidence.regression] ?? [];
  const fact = (factTone, name, ...value) => [h("dt", { "data-tone": factTone }, name), h("dd", value)];
  const where =
    evidence.sandbox === "none" ? "on the host, with no sandbox" : `in ${evidence.sandbox}, with no network`;
  return card(
    "Test evidence",
    badge(tone, icon(tone), verdict),
    evidence.reason &&
      h("p.toned", { "data-tone": tone }, evidence.reason[0].toUpperCase(), evidence.reason.slice(1)),
    Boolean(evidence.next_step) && h("p.muted", evidence.next_step),
    proof && h("p.toned", { "data-tone": proofTone }, proof),
    evidence.after &&
      h(
        "dl.facts",
        fact("idle", "Ran", h("code", evidence.command), h("span.muted", where)),
        Boolean(evidence.step_of) &&
          fact(
            "idle",
            "Part of",
            h("code", evidence.step_of),
            h("span.muted", evidence.whole_passed ? "which passes too" : "whose other steps show nothing"),
          ),
        fact("idle", "Before", tally(evidence.before)),
        fact("idle", "After", tally(evidence.after)),
        Object.entries(TEST_LISTS).map(
          ([key, label]) => evidence[key].total > 0 && fact(...label, names(evidence[key])),
        ),
      ),
  );
}

function tally(result) {
  if (!result) return "not run";
  const parts = ["passed", "failed", "skipped"]
    .filter((key) => result[key])
    .map((key) => `${figure(result[key])} ${key}`);
  if (result.interruption) parts.push(`the command ${result.interruption}`);
  else if (!parts.length || (result.exit_code && !result.failed)) parts.push(`exit code ${result.exit_code}`);
  return [parts.join(", "), h("span.muted", ` · ${result.seconds.toFixed(1)} s`)];
}

const names = ({ first, total }) => [
  first.map((name) => h("code", name)),
  total > first.length && h("span.muted", `and ${figure(total - first.length)} more`),
];

export function costLine(cost) {
  if (!cost?.model) return null;
  const { calls, prompt, completion } = cost.tokens;
  const parts = [
    [figure(calls), ` ${calls === 1 ? "call" : "calls"} to ${cost.model}`],
    [figure(prompt), " tokens in"],
    [figure(completion), " out"],
    [clock(cost.seconds), " min"],
  ];
  return h(
    "p.cost.row.muted",
    parts.map(([value, unit]) => h("span", h("strong", value), unit)),
  );
}
