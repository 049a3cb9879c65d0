// How states, numbers and times are put.

export const STATES = {
  queued: { label: "Queued", tone: "idle", icon: "waiting", isBusy: true },
  needs_consent: { label: "Needs your consent", tone: "warning", icon: "warning" },
  working: { label: "Working", tone: "active", icon: "active", isBusy: true },
  cancelling: { label: "Cancelling", tone: "warning", icon: "active", isBusy: true },
  ready: { label: "Ready for review", tone: "active", icon: "review" },
  publishing: { label: "Publishing", tone: "active", icon: "active", isBusy: true },
  approved: { label: "Approved", tone: "ok", icon: "ok" },
  rejected: { label: "Rejected", tone: "idle", icon: "error" },
  failed: { label: "Failed", tone: "error", icon: "error" },
  cancelled: { label: "Cancelled", tone: "idle", icon: "stopped" },
};

export const figure = (number) => number.toLocaleString("en");

export const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

export const issueName = (run) => `${run.repo}#${run.issue_number}`;

export const issueTitle = (run) => run.issue_title ?? `Issue ${run.issue_number}`;

export const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export function ago(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(time).toLocaleDateString("en", { dateStyle: "medium" });
}
