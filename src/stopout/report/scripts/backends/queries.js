const tutorsIn = (cell) => cell.split("; ");

// Searches, filters and sorts the packed learners. A query is { view, q, sort, way } and any of FILTERS and `new`.
function learnerQueries(data, table) {
  const { status, days_absent: away } = table;
  const [risk, rank] = data.byDropout ? [table.dropout_risk, table.dropout_rank] : [table.risk, table.rank];
  const name = (row) => table.name?.[row] || table.learner_id[row];

  const belongs = {
    flagged: (row) => table.flagged[row],
    active: (row) => status[row] === "active",
    lapsed: (row) => table.recently_lapsed[row],
    not_started: (row) => status[row] === "not_started",
    came_back: (row) => table.came_back[row],
    everyone: () => true,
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

  // As search_text does in people/search.py, with its table.
  const folded = (text) =>
    text
      .normalize("NFD")
      .toLowerCase()
      .replace(/[^a-z0-9 ]/g, (letter) => data.plainLetters[letter] ?? letter)
      .normalize("NFKD")
      .replace(/\p{M}/gu, "");
  let searchable;

  function filteredRows(query) {
    let rows = new Uint32Array(rank.length).map((_, row) => row);
    for (const filter of FILTERS.filter((each) => each in query)) {
      const cells = table[filter === "course" ? "course_id" : filter];
      const holds = filter === "tutor" ? (cell) => tutorsIn(cell).includes(query.tutor) : (cell) => cell === query[filter];
      rows = rows.filter((row) => holds(cells?.[row] ?? ""));
    }
    return rows;
  }

  function narrowed(rows, query) {
    for (const word of folded(query.q).split(/\s+/).filter(Boolean)) {
      searchable ??= table.learner_id.map((id, row) => folded([id, table.name?.[row], table.email?.[row]].join(" ")));
      rows = rows.filter((row) => searchable[row].includes(word));
    }
    return "new" in query ? rows.filter((row) => table.newly_at_risk[row]) : rows;
  }

  // The last answer is kept, so that turning a page sorts nothing.
  let [asked, answer] = [];
  return (query) => {
    if (asked === JSON.stringify(query)) return answer;
    const filtered = filteredRows(query);
    const [found, order] = [narrowed(filtered, query), orders[query.sort]];
    const counts = Object.entries(belongs).map(([view, has]) => [view, found.filter(has).length]);
    const rows = Array.from(found.filter(belongs[query.view])).sort((a, b) => order(a, b, query.way) || a - b);
    [asked, answer] = [JSON.stringify(query), { rows, filtered, counts: Object.fromEntries(counts) }];
    return answer;
  };
}
