// A file's name from some words, each cut so that all fit within what file systems allow.
function csvName(words) {
  const plain = (text) => [...text.toLowerCase().replace(/[^\p{L}\p{M}\p{N}]+/gu, " ").trim()].slice(0, 40).join("");
  return `${["stopout", ...words.filter(Boolean).map(plain)].join(" ").trim().replace(/ +/g, "-")}.csv`;
}

function download(name, blob) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Saves rows as CSV, under the same rules as at_risk.csv: no cell may run as a spreadsheet's formula.
function downloadCsv(name, rows, formulaStart) {
  const formula = new RegExp(`^${formulaStart}`);
  function cell(value) {
    let text = String(value ?? "");
    if (formula.test(text)) text = `'${text}`;
    return /[",;\p{C}]/u.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  download(name, new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
}
