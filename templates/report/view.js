// What is on screen lives in the URL's fragment, so every view can be linked, and Back works.

const currentView = () => new URLSearchParams(location.hash.slice(1));

function changeView(edit, { replace = false } = {}) {
  const view = currentView();
  edit(view);
  history[replace ? "replaceState" : "pushState"](null, "", `#${view}`);
  draw();
}

// The only way in which text reaches the page: as text nodes and attribute values.
function element(tag, attributes = {}, ...children) {
  const node = tag.startsWith("svg:") ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4)) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;

function sign(look) {
  return element("span", { class: `mark ${look}`, "aria-hidden": "true" }, LOOKS[look][0]);
}
