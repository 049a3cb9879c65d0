// The diff, file by file, from the tokens that the server made.

import { get } from "./api.js";
import { badge, button, fill, h, problem, waiting } from "./dom.js";
import { count } from "./words.js";

const OPEN_UP_TO = 1500; // lines; a longer file is drawn when it is asked for
const SIGNS = { added: "+", removed: "−" };
const TONES = { added: "ok", deleted: "error", renamed: "idle" };

export function changes(runId, files) {
  if (!files.length) return null;
  const list = h("div.stack", waiting("Reading the diff…"));
  const total = (key) => files.reduce((sum, file) => sum + file[key], 0);

  async function load() {
    const coloured = await get(`/runs/${runId}/diff`);
    fill(
      list,
      files.map((file, index) => fileCard(file, coloured[index])),
    );
  }

  load().catch((error) => {
    const errors = h("div.slot", problem(error.message));
    fill(list, errors, h("div.row", button("", "Read the diff again", errors, load)));
  });
  return h(
    "section.changes.stack",
    { "aria-label": "Changes" },
    h(
      "div.row",
      h("h2", "Changes"),
      h("span.muted", count(files.length, "file")),
      churn(total("added"), total("removed")),
    ),
    list,
  );
}

const churn = (added, removed) =>
  h(
    "span.churn",
    h("span.toned", { "data-tone": "ok" }, `+${added}`),
    " ",
    h("span.toned", { "data-tone": "error" }, `−${removed}`),
  );

function fileCard(file, { name, lines }) {
  const body = h("tbody");
  const isShort = lines.length <= OPEN_UP_TO;
  const draw = () => body.children.length || fill(body, lines.map(row));
  if (isShort) draw();
  return h(
    "details.card.file",
    { open: isShort, ontoggle: draw },
    h(
      "summary",
      churn(file.added, file.removed),
      h("code", name),
      file.change !== "modified" && badge(TONES[file.change], file.change),
      !isShort && badge("warning", "long: open it to read"),
    ),
    h("table.diff", { "aria-label": name }, body),
  );
}

const row = (line) =>
  h(
    `tr.${line.kind}`,
    h("td.number", line.old),
    h("td.number", line.new),
    h("td", SIGNS[line.kind]),
    h(
      "td.code",
      line.tokens.map(([kind, text]) => (kind ? h(`span.${kind}`, text) : text)),
    ),
  );
