// Talks to the server. The cookie is the credential, so no script ever holds the token.

const UNREACHABLE =
  "The server cannot be reached.\nStart `autopr serve` again, and open the link that it prints.";

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(reply.message ?? response.statusText), reply);
  return reply;
}

export const get = (path, query) => request(query ? `${path}?${new URLSearchParams(query)}` : path);

export const post = (path, body = {}) =>
  request(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

export async function startRun(repo, number) {
  const { run_id } = await post("/run", { repo, issue_number: number });
  location.hash = `#/runs/${run_id}`;
}
