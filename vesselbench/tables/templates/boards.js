const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
const form = document.querySelector("form");

function filter() {
  const chosen = Object.fromEntries(new FormData(form));
  const wanted = chosen.method.trim().toLowerCase();
  const fits = (part) =>
    Object.entries(part.dataset).every(([key, value]) => !chosen[key] || chosen[key] === value);
  const shows = (name) => name.toLowerCase().includes(wanted);
  for (const row of all(".class tbody tr")) row.hidden = !shows(row.cells[0].textContent);
  for (const table of all(".class")) {
    table.hidden = !fits(table) || all("tbody tr", table).every((row) => row.hidden);
  }
  for (const map of all(".heat")) {
    map.hidden = !fits(map) || !shows(map.querySelector("b").textContent);
  }
  for (const part of [...all(".board"), ...all(".part")]) {
    const inner = all(part.matches(".part") ? ".board, .heat" : ".class", part);
    part.hidden = !fits(part) || inner.every((each) => each.hidden);
  }
  document.querySelector("#nothing").hidden = all(".part").some((part) => !part.hidden);
}

function sort(heading) {
  const table = heading.closest("table");
  const numeric = heading.matches(".n");
  const order = heading.getAttribute("aria-sort");
  const rising = order ? order === "descending" : !numeric || heading.textContent === "Rank";
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const number = (row) => parseFloat(text(row).replaceAll(",", ""));
  const rows = all("tbody tr", table).sort((a, b) => {
    if (!numeric) return (rising ? 1 : -1) * text(a).localeCompare(text(b));
    // A row with no number goes last either way.
    return isNaN(number(a)) - isNaN(number(b)) || (rising ? 1 : -1) * (number(a) - number(b));
  });
  for (const other of all("th", table)) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
  table.tBodies[0].append(...rows);
}

for (const heading of all(".class th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sort(heading));
}
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
window.addEventListener("pageshow", filter);
