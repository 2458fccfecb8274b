// Sorts the table of units by the heading that is pressed. Empty cells go last.
const table = document.querySelector("table.units");
const order = new Intl.Collator(undefined, { numeric: true }).compare;
for (const heading of table.tHead.rows[0].cells) {
  heading.querySelector("button").addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const key = (row) => row.cells[heading.cellIndex].dataset.key;
    const rows = [...table.tBodies[0].rows].sort((first, second) => {
      const [a, b] = [key(first), key(second)];
      if (!a || !b) return !a - !b;
      return sign * (Number.isNaN(a - b) ? order(a, b) : a - b);
    });
    table.tBodies[0].append(...rows);
  });
}
