// Shows the server's OpenAPI description.

import { get } from "./api.js";
import { badge, fill, h, problem, withCode } from "./dom.js";
import "./theme.js";

const main = document.querySelector("main");
const nameOf = (schema) => schema.$ref.split("/").at(-1);

function typeOf(schema) {
  if (schema.$ref) return h("a", { href: `#${nameOf(schema)}`, onclick: unfold }, nameOf(schema));
  if (schema.anyOf) return schema.anyOf.map((choice, index) => [index > 0 && " or ", typeOf(choice)]);
  if (schema.enum) return schema.enum.join(" | ");
  return schema.items ? ["list of ", typeOf(schema.items)] : (schema.type ?? "anything");
}

function unfold(event) {
  document.getElementById(event.target.hash.slice(1)).open = true;
}

const fields = (rows) =>
  h(
    "dl.fields",
    rows.map(({ name, schema, description = schema.description }) => [
      h("dt", h("code", name)),
      h("dd", h("code.muted", typeOf(schema)), description && h("p", withCode(description))),
    ]),
  );

const properties = (schema) =>
  Object.entries(schema.properties ?? {}).map(([name, value]) => ({ name, schema: value }));

function example(method, path, { security, parameters = [] }, body) {
  const query = parameters
    .filter((each) => each.in === "query" && each.required)
    .map(({ name }) => `?${name}=…`);
  const values =
    body &&
    properties(body).flatMap(({ name, schema }) => (schema.examples ? [[name, schema.examples[0]]] : []));
  return [
    `curl -X ${method} '${location.origin}${path}${query.join("")}'`,
    security && '-H "Authorization: Bearer $AUTOPR_SERVE_TOKEN"',
    values && `--json '${JSON.stringify(Object.fromEntries(values))}'`,
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}

function operation(method, path, details, schemas) {
  const given = details.requestBody?.content["application/json"].schema;
  const body = given && schemas[nameOf(given.anyOf?.[0] ?? given)];
  const responses = Object.entries(details.responses).map(([code, { content }]) => {
    const [[type, { schema = { type } }]] = Object.entries(content);
    return { name: code === "default" ? "otherwise" : code, schema };
  });
  return h(
    "details.card",
    h(
      "summary",
      badge(method === "GET" ? "active" : "ok", method),
      h("code", path),
      h("span.muted", details.summary),
    ),
    h(
      "div.stack",
      h("p.prose", withCode(details.description)),
      details.parameters && [h("h3", "Parameters"), fields(details.parameters)],
      body && [h("h3", "Body"), fields(properties(body))],
      h("h3", "Responses"),
      fields(responses),
      h("pre.command", example(method, path, details, body)),
    ),
  );
}

function draw({ info, paths, components: { schemas } }) {
  return [
    h("h1", `${info.title} API `, badge("idle", info.version)),
    h("p.muted", info.description),
    Object.entries(paths).map(([path, methods]) =>
      Object.entries(methods).map(([method, details]) =>
        operation(method.toUpperCase(), path, details, schemas),
      ),
    ),
    h("h2", "Types"),
    Object.entries(schemas).map(([name, schema]) =>
      h(
        "details.card",
        { id: name },
        h("summary", h("code", name)),
        h("div.stack", fields(properties(schema))),
      ),
    ),
  ];
}

fill(main, await get("/openapi.json").then(draw, (error) => problem(error.message)));
