// Questions about the learners: who belongs in each view, who matches a search, and in what order they come.
function learnerQueries(data, table) {
  const { days_missed: away, risk, rank, course } = table;
  const count = rank.length;
  const hasRisk = risk.some(Number.isFinite);
  const open = (row) => !table.finished[row] && !table.withdrawn[row];
  const status = (row) => (away[row] < 7 ? "active" : away[row] >= 7 ? "lapsed" : "not_started");
  const name = (row) => table.name?.[row] || table.learner_id[row];
  const cellsOf = (column, row) => column.slice((row * column.length) / count, ((row + 1) * column.length) / count);
  const reasons = (row) => cellsOf(table.reason_text, row).filter(Boolean);

  const views = {
    flagged: {
      label: "To contact",
      has: (row) => table.flagged[row],
      note: "Still active, and the most likely in their course to be absent in the coming week.",
      nobody: "Nobody stands out this week.",
    },
    active: { label: "All active", has: (row) => away[row] < 7, note: "Seen in the last seven days, not counting breaks." },
    lapsed: {
      label: "Recently lapsed",
      has: (row) => away[row] >= 7 && away[row] < data.recentlyLapsedDays && open(row),
      note: "Absent for a week or more, but less than four.",
      sort: "seen",
    },
    not_started: {
      label: "Not started",
      has: (row) => Number.isNaN(away[row]),
      note: "On the roster, but never seen in the log.",
      optional: true,
    },
    came_back: { label: "Came back", has: (row) => table.came_back[row], note: "Seen again after missing a week." },
    everyone: { label: "Everyone", has: () => true, note: "Active learners first, then the lapsed." },
  };

  // The rows come in the order of status, course and rank, which settles ties.
  const stage = (row) => (away[row] < 7 ? 0 : away[row] >= 7 ? 1 : 2);
  const orders = {
    risk: (a, b, way) => stage(a) - stage(b) || way * (risk[b] - risk[a] || rank[a] - rank[b]),
    seen: (a, b, way) => Number.isNaN(away[a]) - Number.isNaN(away[b]) || way * (table.days_absent[a] - table.days_absent[b]),
    name: (a, b, way) => way * alphabetical(name(a), name(b)),
  };

  const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  let searchable;

  function matching(filters, search) {
    const words = folded(search).split(/\s+/).filter(Boolean);
    if (words.length) {
      searchable ??= table.learner_id.map((id, row) => folded([id, table.name?.[row], table.email?.[row]].join(" ")));
    }
    let rows = new Uint32Array(count).map((_, row) => row);
    for (const [column, value] of filters) rows = rows.filter((row) => table[column][row] === value);
    for (const word of words) rows = rows.filter((row) => searchable[row].includes(word));
    return rows;
  }

  const sorted = (rows, key, way) => Array.from(rows).sort((a, b) => orders[key](a, b, way) || a - b);

  function spreadsheet(rows) {
    const number = (value) => (Number.isNaN(value) ? "" : +value.toFixed(4));
    const asIs = (...names) => names.filter((each) => table[each]).map((each) => [each, (row) => table[each][row]]);
    const marks = ["flagged", "newly_at_risk", "came_back", "finished", "withdrawn"];
    const columns = [
      ["course_id", (row) => data.courses[course[row]]],
      ...asIs("learner_id", "name", "email", "tutor", "group"),
      ["status", status],
      ...asIs("rank"),
      ["risk", (row) => number(risk[row])],
      ["band", (row) => data.bands[table.band[row]]],
      ["days_absent", (row) => number(table.days_absent[row])],
      ["reasons", (row) => reasons(row).join(" | ")],
      ["kind", (row) => data.kinds[table.kind[row]].name],
      ["next_step", (row) => data.kinds[table.kind[row]].step],
      ...marks.map((mark) => [mark, (row) => Boolean(table[mark][row])]),
    ];
    return [columns.map(([heading]) => heading), ...rows.map((row) => columns.map(([, cell]) => cell(row)))];
  }

  // The weeks before a learner's first visit are no absence.
  const weeks = (row) => cellsOf(table.recent_weeks, row).slice(-table.weeks_shown[row]);
  return { table, hasRisk, views, status, name, reasons, weeks, matching, sorted, spreadsheet };
}
