"use strict";
// Names and labels reach the document only as text nodes, never as markup.

const MOST_FOUND = 12;
const MOST_ROWS = 200;
// Pixels to a point of the drawing: the least at which names can be read, and the most allowed.
const READABLE = 1.1;
const CLOSEST = 6;
// A press that moves farther, in pixels, is a drag and not a click.
const SLIP = 4;
// More shapes than this cannot be drawn for every frame. A rest is so many milliseconds.
const MOST_REDRAWN = 1000;
const REST = 150;

const byId = (id) => document.getElementById(id);
const { variables, links } = JSON.parse(byId("data").textContent);
const numbered = new Map(variables.map((variable) => [variable.id, variable]));
const graph = byId("graph");
const svg = graph.querySelector("svg");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const count = (number) => number.toLocaleString("en");

// The view: the point of the drawing that is at its centre, and pixels to a point.

const { width, height } = svg.viewBox.baseVal;
const view = { x: 0, y: 0, scale: 1 };
let drawn, redrawing;

function look(changes) {
  clearTimeout(redrawing);
  const { x, y, scale } = Object.assign(view, changes);
  const [across, down] = [graph.clientWidth / scale, graph.clientHeight / scale];
  svg.setAttribute("viewBox", `${x - across / 2} ${y - down / 2} ${across} ${down}`);
  svg.style.transform = "";
  drawn = { ...view };
}

// During a gesture, a large graph's last image is moved, and it is drawn anew at the first rest.
function glide(changes) {
  if (variables.length + links.length <= MOST_REDRAWN) return look(changes);
  const { x, y, scale } = Object.assign(view, changes);
  const shift = `${(drawn.x - x) * scale}px, ${(drawn.y - y) * scale}px`;
  svg.style.transform = `translate(${shift}) scale(${scale / drawn.scale})`;
  clearTimeout(redrawing);
  redrawing = setTimeout(look, REST, {});
}

const fitting = () => Math.min(graph.clientWidth / width, graph.clientHeight / height, 2) * 0.95;
const showWhole = () => look({ x: width / 2, y: height / 2, scale: fitting() });

function pointAt(clientX, clientY) {
  const frame = graph.getBoundingClientRect();
  return {
    x: view.x + (clientX - frame.left - frame.width / 2) / view.scale,
    y: view.y + (clientY - frame.top - frame.height / 2) / view.scale,
  };
}

function zoom(factor, still = view) {
  const scale = Math.min(Math.max(view.scale * factor, fitting() / 2), CLOSEST);
  const toward = (axis) => still[axis] + ((view[axis] - still[axis]) * view.scale) / scale;
  glide({ x: toward("x"), y: toward("y"), scale });
}

function bringIntoView(node) {
  look({}); // the panel may just have changed its width
  const [box, frame] = [node.getBoundingClientRect(), graph.getBoundingClientRect()];
  const inside =
    box.left > frame.left && box.right < frame.right && box.top > frame.top && box.bottom < frame.bottom;
  if (inside && view.scale >= READABLE) return;
  const centre = pointAt(box.left + box.width / 2, box.top + box.height / 2);
  look({ ...centre, scale: Math.max(view.scale, READABLE) });
}

// One pointer pans, and two pinch.

const pressed = new Map();
let travelled = 0;
const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

graph.addEventListener("pointerdown", (event) => {
  if (event.button !== 0) return;
  if (!pressed.size) travelled = 0;
  pressed.set(event.pointerId, event);
});
addEventListener("pointermove", (event) => {
  const last = pressed.get(event.pointerId);
  if (!last) return;
  pressed.set(event.pointerId, event);
  travelled += distance(event, last);
  const other = [...pressed.values()].find((it) => it !== event);
  if (other) {
    const spread = distance(event, other) / distance(last, other);
    if (spread > 0) zoom(spread, pointAt(other.clientX, other.clientY));
  } else {
    glide({
      x: view.x - (event.clientX - last.clientX) / view.scale,
      y: view.y - (event.clientY - last.clientY) / view.scale,
    });
  }
});
for (const type of ["pointerup", "pointercancel"]) {
  addEventListener(type, (event) => pressed.delete(event.pointerId));
}
graph.addEventListener("wheel", (event) => {
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
  zoom(Math.exp(-pixels / 400), pointAt(event.clientX, event.clientY));
});
graph.addEventListener("click", (event) => {
  if (travelled > SLIP) return;
  choose(numbered.get(Number(event.target.closest(".node")?.id.slice(1))));
});
byId("closer").onclick = () => zoom(1.6);
byId("farther").onclick = () => zoom(1 / 1.6);
byId("whole").onclick = showWhole;
new ResizeObserver(() => look({})).observe(graph);

// The chosen variable is kept in the address, so that Back works and a link can name it.

const fragment = (variable) => `#${variable.id}:${encodeURIComponent(variable.name)}`;

function choose(variable) {
  location.hash = variable ? fragment(variable) : "";
  showChosen(); // also when the address stays the same
}

function showChosen() {
  const variable = numbered.get(parseInt(location.hash.slice(1), 10));
  for (const it of graph.querySelectorAll(".near")) it.classList.remove("near", "chosen");
  graph.classList.toggle("focused", Boolean(variable));
  byId("details").replaceChildren(...(variable ? details(variable) : []));
  if (!variable) return;
  links.forEach(({ tail, head }, place) => {
    if (tail !== variable.id && head !== variable.id) return;
    for (const id of [`l${place}`, `v${tail}`, `v${head}`]) byId(id).classList.add("near");
  });
  const node = byId(`v${variable.id}`);
  node.classList.add("near", "chosen");
  bringIntoView(node);
}

function item(variable, note = "") {
  const button = element("button", { onclick: () => choose(variable) }, variable.name);
  return element("li", {}, button, element("span", {}, note));
}

function details(variable) {
  const groups = { Parents: [], Children: [], "Joined, in no known direction": [] };
  const [parents, children, joined] = Object.values(groups);
  for (const { tail, head, directed, note } of links) {
    if (head === variable.id) (directed ? parents : joined).push(item(numbered.get(tail), note));
    if (tail === variable.id) (directed ? children : joined).push(item(numbered.get(head), note));
  }
  const parts = [element("h2", {}, variable.name)];
  for (const [title, items] of Object.entries(groups)) {
    if (items.length) parts.push(element("h3", {}, title), element("ul", {}, ...items));
  }
  if (variable.fitted) {
    const [heading, ...lines] = variable.fitted;
    return [...parts, element("h3", {}, heading), element("ul", {}, ...lines.map((line) => element("li", {}, line)))];
  }
  if (!variable.table) return [...parts, element("p", {}, "This network has no parameters.")];
  parts.push(element("h3", {}, variable.table.title));
  if (joined.length) parts.push(element("p", {}, "In one of the equivalent graphs."));
  return [...parts, ...table(variable.table)];
}

// A menu under each parent's name keeps the rows that have one of its labels.
function table({ given, columns, rows, shaded }) {
  const [body, remark] = [element("tbody"), element("p")];
  const total = given.reduce((product, parent) => product * parent.labels.length, 1);
  const menus = given.map(({ name, labels }) => {
    const options = ["(any)", ...labels].map((label) => element("option", {}, label));
    return element("select", { onchange: fill, ariaLabel: name }, ...options);
  });

  function statesOf(row) {
    const states = [];
    for (const { labels } of [...given].reverse()) {
      states.unshift(row % labels.length);
      row = Math.floor(row / labels.length);
    }
    return states;
  }

  function line(row) {
    const labels = statesOf(row).map((state, place) => given[place].labels[state]);
    const shade = (number) => (shaded ? `background: rgb(59 110 165 / ${0.4 * number})` : "");
    return element(
      "tr",
      {},
      ...labels.map((label) => element("td", { className: "given" }, label)),
      ...rows[row].map((number) => element("td", { style: shade(number) }, String(number))),
    );
  }

  function fill() {
    const wanted = menus.map((menu) => menu.selectedIndex - 1);
    const fits = (state, place) => wanted[place] < 0 || wanted[place] === state;
    const kept = [...rows.keys()].filter((row) => statesOf(row).every(fits));
    body.replaceChildren(...kept.slice(0, MOST_ROWS).map(line));
    remark.textContent = "";
    if (kept.length > MOST_ROWS) {
      remark.append(`The first ${MOST_ROWS} of ${count(kept.length)} rows; the menus choose among them. `);
    }
    if (rows.length < total) {
      remark.append(`This file holds only the first ${count(rows.length)} of the table's ${count(total)} rows.`);
    }
  }

  const head = element(
    "tr",
    {},
    ...given.map(({ name }, place) => element("th", { className: "given" }, name, menus[place])),
    ...columns.map((column) => element("th", {}, column)),
  );
  fill();
  const whole = element("table", {}, element("thead", {}, head), body);
  return [remark, element("div", { className: "scroller" }, whole)];
}

// Search: the name itself comes first, then names that begin with the text, then the shortest.

function matches() {
  const typed = byId("search").value;
  const text = typed.trim().toLowerCase();
  const place = ({ name }) => (name === typed ? -1 : name.toLowerCase().indexOf(text));
  return variables
    .filter(({ name }) => text && name.toLowerCase().includes(text))
    .sort((a, b) => place(a) - place(b) || a.name.length - b.name.length);
}

byId("search").addEventListener("input", (event) => {
  const found = matches();
  const items = found.slice(0, MOST_FOUND).map((variable) => item(variable));
  if (found.length > MOST_FOUND) items.push(element("li", {}, `${count(found.length - MOST_FOUND)} more`));
  if (!found.length && event.target.value.trim()) items.push(element("li", {}, "No such variable"));
  byId("found").replaceChildren(...items);
});
byId("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter") byId("found").querySelector("button")?.click();
});
byId("found").addEventListener("click", (event) => {
  if (event.target.closest("button")) byId("found").replaceChildren();
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(undefined);
});
addEventListener("hashchange", showChosen);

showWhole();
showChosen();
