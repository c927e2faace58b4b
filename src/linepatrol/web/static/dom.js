// Building the page. Text only ever goes in as text.

export const $ = (id) => document.getElementById(id);

/** h("p.soft", { title: "x" }, "text", child). Children that are false or null are left out. */
export function h(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (rest[0]?.constructor === Object) Object.assign(element, rest.shift());
  return fill(element, ...rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(3).filter((child) => child || child === 0));
  return element;
}

export const state = (text) => h(`span.state.${text.replaceAll(" ", "-")}`, text);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const field = (title, input, key) => h("label", h("span", title, key && [" ", h("kbd", key)]), input);
export const facts = (pairs) => h("dl", pairs.filter(([, x]) => x || x === 0).map(([name, x]) => [h("dt", name), h("dd", x)]));
export const when = (time) => time?.replace("T", " ").slice(0, 16);

export function history(lines) {
  const local = (at) => new Date(at).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  return lines.length > 0 && [h("h3", "History"), h("div", lines.map((one) => h("p", h("small", `${one.action} · ${one.who}, ${local(one.at)}`))))];
}

/** `options` are [value, text]. The chosen value stays if it is still there. */
export function offer(select, options) {
  const chosen = select.length ? select.value : null;
  fill(select, options.map(([value, text]) => h("option", { value }, text ?? value)));
  if (options.some(([value]) => String(value) === chosen)) select.value = chosen;
  return select;
}

export function say(text, isWrong = false) {
  $("said").textContent = text;
  $("said").classList.toggle("wrong", isWrong);
}

export function popUp(title, ...children) {
  const close = h("button", { onclick: () => $("dialog").close() }, "Close ", h("kbd", "Esc"));
  fill($("dialog"), h("div.stack", h("h2", title), children, h("div.row", close)));
  if (!$("dialog").open) $("dialog").showModal();
}

/** Lay out a screen: `middle` is the id of what fills the centre. */
export function arrange(left, middle, right) {
  fill($("left"), left);
  fill($("right"), right);
  for (const id of ["viewer", "map", "sheet", "cover"]) $(id).hidden = id !== middle;
}

export function cover(...children) {
  fill($("cover"), children).hidden = children.length === 0;
}
