// Questions about the learners: who belongs in each view, who matches a search, and in what order they come.
function learnerQueries(data, table) {
  const { status, days_absent: away } = table;
  const [risk, rank] = data.byDropout ? [table.dropout_risk, table.dropout_rank] : [table.risk, table.rank];
  const count = rank.length;
  const hasRisk = risk.some(Number.isFinite);
  const name = (row) => table.name?.[row] || table.learner_id[row];
  const reasons = (row) => table.reasons[row].split(" | ").filter(Boolean);

  const views = {
    flagged: {
      label: "To contact",
      has: (row) => table.flagged[row],
      note: data.byDropout
        ? "The most likely in their course to drop out, of those who can still be reached."
        : "Still active, and the most likely in their course to be absent in the coming week.",
      nobody: "Nobody stands out this week.",
    },
    active: {
      label: "All active",
      has: (row) => status[row] === "active",
      note: "Seen in the last seven days, not counting breaks.",
    },
    lapsed: {
      label: "Recently lapsed",
      has: (row) => table.recently_lapsed[row],
      note: "Absent for a week or more, but less than four.",
      sort: "seen",
    },
    not_started: {
      label: "Not started",
      has: (row) => status[row] === "not_started",
      note: "On the roster, but never seen in the log.",
      optional: true,
    },
    came_back: { label: "Came back", has: (row) => table.came_back[row], note: "Seen again after missing a week." },
    everyone: {
      label: "Everyone",
      has: () => true,
      note: `${data.byDropout ? "Those who can still be reached" : "Active learners"} first, then the rest.`,
    },
  };

  // The rows come in the order of status, course and rank, which settles ties.
  const stage = (row) => data.statuses.indexOf(status[row]);
  const byAbsence = (a, b, way) => stage(a) - stage(b) || way * (risk[b] - risk[a] || rank[a] - rank[b]);
  // Within a course this is the order of rank. Courses mix by risk, since ranks also count those who are long gone.
  const chance = (row) => (Number.isNaN(risk[row]) ? -1 : risk[row]);
  const byDropout = (a, b, way) =>
    table.reachable[b] - table.reachable[a] || way * (chance(b) - chance(a) || rank[a] - rank[b]);
  const orders = {
    risk: data.byDropout ? byDropout : byAbsence,
    seen: (a, b, way) => Number.isNaN(away[a]) - Number.isNaN(away[b]) || way * (away[a] - away[b]),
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
    // By NumPy's letter for the type of a column. Any other is written as it is.
    const spellings = {
      b: Boolean,
      f: (number) => (Number.isNaN(number) ? "" : +number.toFixed(4)),
      M: (day) => (Number.isNaN(day) ? "" : new Date(day * DAY_MS).toISOString().slice(0, 10)),
    };
    const headings = Object.keys(data.columns);
    const cell = (column, row) => spellings[data.columns[column]]?.(table[column][row]) ?? table[column][row];
    return [headings, ...rows.map((row) => headings.map((column) => cell(column, row)))];
  }

  // The weeks before a learner's first visit are no absence.
  const weeksEach = table.recent_weeks.length / count;
  const weeks = (row) => table.recent_weeks.slice(row * weeksEach, (row + 1) * weeksEach).slice(-table.weeks_shown[row]);
  return { table, hasRisk, views, name, reasons, weeks, matching, sorted, spreadsheet };
}
