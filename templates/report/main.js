// Wires the parts together.

const filters = document.getElementById("filters");
const section = document.getElementById("results");
let gridDrawnFor = null;

function draw() {
  const view = currentView();
  const gridView = `${rowLimit} ${[...view].filter(([key]) => !DETAIL_KEYS.includes(key))}`;
  if (gridView !== gridDrawnFor) drawGrid(view); // or closing a result would lose the focus
  gridDrawnFor = gridView;
  if (filters.q.value !== (view.get("q") ?? "")) filters.q.value = view.get("q") ?? "";
  for (const box of filters.querySelectorAll("[type=checkbox]")) box.checked = view.has("show", box.value);
  drawDetail(view);
}

function applyFilters(event) {
  rowLimit = PAGE;
  changeView((view) => {
    ["q", "show", "open", "closed"].forEach((key) => view.delete(key));
    for (const [key, value] of new FormData(filters)) if (value) view.append(key, value);
  }, { replace: event.target === filters.q });
}

function followLink() {
  rowLimit = PAGE;
  draw();
  if (["suite", "cause", "show", "q"].some((key) => currentView().has(key))) section.scrollIntoView();
}

filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("reset", () => changeView((view) => [...view.keys()].forEach((key) => view.delete(key))));
more.addEventListener("click", () => {
  rowLimit += 4 * PAGE;
  draw();
});
grid.addEventListener("keydown", moveFocus);
grid.addEventListener("focusin", keepOneTabStop);
detail.addEventListener("close", forgetDetail);
detail.addEventListener("click", (event) => event.target === detail && detail.close());
addEventListener("hashchange", followLink);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === filters.q || detail.open) return;
  event.preventDefault();
  filters.q.focus();
});

section.hidden = false;
drawLegend();
drawKernels();
followLink();
