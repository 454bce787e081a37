// The offline report's backend, which answers from the tables packed in the page. app.js describes the answers.
async function openBackend(data) {
  const { work, risks, ...needed } = data.tables;
  const { learners: table, weeks, record } = await unpack(needed);
  const search = learnerQueries(data, table);
  const weeksEach = table.recent_weeks.length / table.rank.length;
  const DATES = ["last_seen", "last_day", "as_of", "due", "submitted"];
  const STORED = "stopout templates";
  let details, edited;

  function rowAt(columns, at) {
    const plain = (name, cell) => (Number.isNaN(cell) ? null : DATES.includes(name) ? isoDay(cell) : cell);
    return Object.fromEntries(Object.entries(columns).map(([name, cells]) => [name, plain(name, cells[at])]));
  }
  const recentWeeks = (row) => Array.from(table.recent_weeks.slice(row * weeksEach, (row + 1) * weeksEach));
  const learnerAt = (row) => ({ ...rowAt(table, row), recent_weeks: recentWeeks(row) });
  const courseRows = (columns) =>
    Array.from(columns.course, (course, at) => ({ ...rowAt(columns, at), course_id: data.courses[course] }));

  function courseCounts(rows) {
    const start = { listed: 0, eligible: 0, flagged: 0, fresh: 0, active: 0, expected: 0, lapsed: 0, back: 0 };
    const courses = data.courses.map((course_id) => ({ course_id, ...start }));
    rows.forEach((row) => {
      const course = courses[table.course[row]];
      course.listed += 1;
      course.eligible += data.byDropout ? table.reachable[row] : table.status[row] === "active";
      course.flagged += table.flagged[row];
      course.fresh += table.newly_at_risk[row];
      course.lapsed += table.recently_lapsed[row];
      course.back += table.came_back[row];
      if (table.status[row] !== "active") return;
      course.active += 1;
      course.expected += table.risk[row];
    });
    return courses.filter(({ listed }) => listed);
  }

  function overview() {
    const distinct = (name) => [...new Set(table[name])].map((value) => value ?? "");
    const courses = Object.fromEntries(data.courses.map((course, number) => [course, data.results[number]]));
    return {
      courses: courseCounts(Array.from(table.course.keys())),
      weeks: courseRows(weeks),
      record: courseRows(record),
      results: { all: data.results.all, courses },
      filters: { tutor: distinct("tutor").flatMap(tutorsIn), group: distinct("group"), kind: distinct("kind") },
    };
  }

  function learners(query, start, count) {
    const { rows, counts, filtered } = search(query);
    const courses = FILTERS.some((filter) => filter in query) ? courseCounts(filtered) : null;
    return { total: rows.length, counts, courses, rows: rows.slice(start, start + count).map(learnerAt) };
  }

  async function learner(course, id) {
    const row = table.learner_id.findIndex((each, at) => each === id && table.course_id[at] === course);
    if (row < 0) throw new Error("That learner is not in this report.");
    // Unpacked only now, so that a large report opens without them.
    details ??= await unpack({ work, risks });
    const own = (columns) => [...columns.row.keys()].filter((at) => columns.row[at] === row).map((at) => rowAt(columns, at));
    const today = learnerAt(row);
    const [risk, rank] = data.byDropout ? [today.dropout_risk, today.dropout_rank] : [today.risk, today.rank];
    return {
      row: today,
      work: own(details.work),
      workLeftOut: data.workKeptFor === "nobody" || (data.workKeptFor === "flagged" && !today.flagged),
      risks: [...own(details.risks), { as_of: data.asOf, risk, rank, flagged: today.flagged }],
    };
  }

  function exportList(query, name) {
    // By NumPy's letter for the type of a column. Any other is written as it is.
    const spellings = {
      b: Boolean,
      f: (number) => (Number.isNaN(number) ? "" : +number.toFixed(4)),
      M: (day) => (Number.isNaN(day) ? "" : isoDay(day)),
    };
    const headings = Object.keys(data.columns);
    const cell = (column, row) => spellings[data.columns[column]]?.(table[column][row]) ?? table[column][row];
    const rows = search(query).rows.map((row) => headings.map((column) => cell(column, row)));
    downloadCsv(name, [headings, ...rows], data.formulaStart);
  }

  function templates() {
    try {
      return (edited ??= JSON.parse(localStorage.getItem(STORED)) ?? {});
    } catch {
      return (edited = {}); // The browser keeps nothing for files. Saving will say so.
    }
  }

  function saveTemplate(kind, template) {
    edited = { ...templates(), [kind]: template ?? undefined };
    localStorage.setItem(STORED, JSON.stringify(edited));
  }

  return { overview, learners, learnersAtOnce: learners, learner, exportList, templates, saveTemplate };
}
