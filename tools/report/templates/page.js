// SPDX-License-Identifier: MIT
// Sorting, searching and zooming.  It only moves and hides what the page has, and parses no text
// as markup.  Without it the page still shows everything.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function sortBy(header) {
  const headers = [...header.parentNode.children];
  const column = headers.slice(0, header.cellIndex).reduce((sum, th) => sum + th.colSpan, 0);
  const body = header.closest("table").tBodies[0];
  const rows = [...body.rows];
  const numeric = rows.some((row) => row.cells[column].dataset.value);
  const before = header.getAttribute("aria-sort");
  const ascending = before ? before === "descending" : !numeric;

  const keyed = rows.map((row) => {
    const cell = row.cells[column];
    return [numeric ? Number(cell.dataset.value || -Infinity) : cell.textContent.trim(), row];
  });
  keyed.sort(([a], [b]) => (ascending ? 1 : -1) * (numeric ? (a > b) - (a < b) : a.localeCompare(b)));
  body.append(...keyed.map(([, row]) => row));
  headers.forEach((th) => th.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

for (const header of all(".rows:not(.tree) th")) {
  header.tabIndex = 0;
  header.onclick = () => sortBy(header);
  header.onkeydown = (event) => event.key === "Enter" && sortBy(header);
}

function zoom(flame, target) {
  const extent = (box) => ["--left", "--width"].map((name) => Number(box.style.getPropertyValue(name)));
  const [from, span] = extent(target);
  flame.style.setProperty("--from", from);
  flame.style.setProperty("--span", span);
  for (const box of flame.children) {
    const [left, width] = extent(box);
    box.hidden = Math.min(left + width, from + span) - Math.max(left, from) < 1e-9;
  }
}

for (const flame of all(".flame")) {
  flame.onclick = (event) => event.target !== flame && zoom(flame, event.target);
}

// Of many listings or heat maps, a menu shows one at a time.
const menus = all(".choice").map((section) => {
  const items = all("details", section);
  const select = document.createElement("select");
  select.setAttribute("aria-label", section.querySelector("h2").textContent);
  select.append(...items.map((item) => new Option(item.querySelector("summary").textContent)));
  items[0].before(select);

  const show = (chosen) => {
    select.selectedIndex = items.indexOf(chosen);
    for (const item of items) {
      item.open = item === chosen;
      item.hidden = !item.open;
    }
  };
  select.onchange = () => show(items[select.selectedIndex]);
  show(items[0]);
  return { items, select, show };
});

function reveal(id) {
  const target = document.getElementById(id);
  const menu = menus.find(({ items }) => items.includes(target?.closest("details")));
  menu?.show(target.closest("details"));
  return target;
}

document.addEventListener("click", (event) => reveal(event.target.closest("a[href]")?.hash.slice(1)));
window.onhashchange = () => reveal(location.hash.slice(1))?.scrollIntoView();
window.onhashchange();

function search(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));

  for (const row of all(".rows tbody tr")) row.hidden = !matches(row.cells[0].textContent);
  for (const table of all(".rows")) table.hidden = !table.querySelector("tbody tr:not([hidden])");
  for (const finding of all(".finding")) finding.hidden = !matches(finding.textContent);
  for (const box of all(".flame button")) box.classList.toggle("unmatched", !matches(box.title));
  for (const { items, select, show } of menus) {
    const found = items.filter((item, n) => !(select.options[n].hidden = !matches(item.textContent)));
    if (!found.includes(items[select.selectedIndex])) show(found[0]);
  }
}

const field = document.getElementById("search");
field.hidden = false;
field.oninput = () => search(field.value);
