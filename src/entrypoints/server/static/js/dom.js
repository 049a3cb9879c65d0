// Builds elements. A string only ever becomes a text node.

const SVG = "http://www.w3.org/2000/svg";
const ICONS = {
  idle: "M8 8h.01",
  active: "M8 2.5a5.5 5.5 0 1 1-5.5 5.5",
  ok: "m3.5 8.5 3 3 6-7",
  warning: "M8 3v6M8 12.7v.1",
  info: "M8 13V7M8 3.3v.1",
  error: "m4 4 8 8M12 4l-8 8",
  waiting: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 5v3l2 1.5",
  review: "M1.5 8Q8-1 14.5 8 8 17 1.5 8M8 7.3v1.4",
  stopped: "M4 8h8",
  theme: "M8 2a6 6 0 1 0 6 6.5A4.5 4.5 0 0 1 8 2",
};

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("p.muted", {title: "…"}, "text")`. The attributes may be left out; `onclick` and its like are listeners. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of present(children)) element.append(child);
  return element;
}

/** A part of the page that is drawn again only when its data changes, so that focus and typing survive. */
export function slot(draw) {
  const element = h("div.slot");
  let drawn;
  function update(...data) {
    const key = JSON.stringify(data);
    if (key !== drawn) fill(element, draw(...data));
    drawn = key;
  }
  return { element, update };
}

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.classList.add("icon", name);
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", ICONS[name]);
  return svg;
}

export const badge = (tone, ...content) => h("span.badge", { "data-tone": tone }, content);

export const waiting = (text) => h("p.row.muted", icon("active"), text);

export const notice = (tone, title, ...content) =>
  h(
    "div.notice",
    { "data-tone": tone, tabindex: "-1", role: tone === "error" ? "alert" : "status" },
    icon(tone === "idle" ? "info" : tone),
    h("div.stack.grow", h("strong", title), content),
  );

/** Sets what stands between backticks as code. */
export const withCode = (text) =>
  text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));

/** The server words a problem as its cause, then further lines. */
export function problem(message) {
  const [cause, ...rest] = message.split("\n");
  return notice("error", withCode(cause), rest.length > 0 && h("p.prose", withCode(rest.join("\n"))));
}

export const outsideLink = (url, text) =>
  /^https?:\/\//.test(url)
    ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, text)
    : h("span", text);

/** Takes no second click while `act` runs, and shows in `errors` why it failed. It keeps the focus. */
export function button(kind, label, errors, act) {
  const element = h(`button.button${kind}`, { type: "button", onclick }, label);
  async function onclick(event) {
    // The rest of a double click was meant for the button that stood here: "Run again" replaces "Cancel run".
    if (element.ariaDisabled || event.detail > 1) return;
    element.ariaDisabled = "true";
    fill(errors);
    try {
      await act();
    } catch (error) {
      fill(errors, problem(error.message));
    }
    element.ariaDisabled = null;
  }
  return element;
}
