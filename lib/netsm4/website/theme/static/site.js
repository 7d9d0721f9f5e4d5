// Search shows an excerpt of each page by fetching it, which a page opened from disk may not do.
DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = location.protocol !== "file:";

const WORDY = 50; // characters in a cell of a table

// A diagram is too small to read on a phone, so every picture links to its own file.
for (const picture of document.querySelectorAll("article img:not(a img)")) {
  const link = Object.assign(document.createElement("a"), { href: picture.src, title: "Open at full size" });
  picture.replaceWith(link);
  link.append(picture);
}

// On a phone, each row of a table of sentences is a card, whose cells are named by their headings.
for (const table of document.querySelectorAll("table.docutils")) {
  const cells = [...table.querySelectorAll("td")];
  if (!cells.some((cell) => cell.textContent.length > WORDY)) continue;
  table.classList.add("cards");
  for (const cell of cells) {
    const heading = table.rows[0].cells[cell.cellIndex].textContent.trim();
    if (heading) cell.dataset.name = heading;
    cell.classList.toggle("empty", !cell.textContent.trim());
  }
}

// The report folds its reasons and numbers away. Unfold those that hold a word that was searched for.
addEventListener("load", () => setTimeout(() => {
  for (const folded of document.querySelectorAll("details:has(.highlighted)")) folded.open = true;
}, 50));
