// The views of the list, and the query that the page's address stands for.
const listViews = ({ byDropout }) => ({
  flagged: {
    label: "To contact",
    note: byDropout
      ? "The most likely in their course to drop out, of those who can still be reached."
      : "Still active, and the most likely in their course to be absent in the coming week.",
    nobody: "Nobody stands out this week.",
  },
  active: { label: "All active", note: "Seen in the last seven days, not counting breaks." },
  lapsed: { label: "Recently lapsed", note: "Absent for a week or more, but less than four.", sort: "seen" },
  not_started: { label: "Not started", note: "On the roster, but never seen in the log.", optional: true },
  came_back: { label: "Came back", note: "Seen again after missing a week." },
  everyone: {
    label: "Everyone",
    note: `${byDropout ? "Those who can still be reached" : "Active learners"} first, then the rest.`,
  },
});

function addressedQuery(views) {
  const fields = address.read();
  const view = Object.hasOwn(views, fields.view) ? fields.view : "flagged";
  const sort = ["risk", "seen", "name"].includes(fields.sort) ? fields.sort : (views[view].sort ?? "risk");
  const filters = [...FILTERS, "new"].filter((name) => name in fields).map((name) => [name, fields[name]]);
  return { view, q: fields.q ?? "", sort, way: fields.way === "-1" ? -1 : 1, ...Object.fromEntries(filters) };
}

// The first `most` learners of a list, in requests of a size that the server takes.
function wholeList(backend, query, most) {
  const [rows, step] = [[], 500];
  for (let start = 0, total = 1; start < Math.min(total, most); start += step) {
    const page = backend.learnersAtOnce(query, start, step);
    rows.push(...page.rows);
    total = page.total;
  }
  return rows;
}
