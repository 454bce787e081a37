// Saves rows as CSV, under the same rules as at_risk.csv: no cell may run as a spreadsheet's formula.
function downloadCsv(name, rows, formulaStart) {
  const formula = new RegExp(`^${formulaStart}`);
  function cell(value) {
    let text = String(value ?? "");
    if (formula.test(text)) text = `'${text}`;
    return /[",;\p{C}]/u.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }
  const lines = rows.map((row) => `${row.map(cell).join(",")}\r\n`);
  const address = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
  make("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
