// The table of courses, in which choosing one narrows the whole page to it.
function courseOverview(data, learners, weeks, onChoice) {
  if (data.courses.length < 2) return () => {};
  const { table, views } = learners;
  const start = { flagged: 0, fresh: 0, active: 0, expected: 0, lapsed: 0, back: 0 };
  const courses = data.courses.map((name, number) => ({ name, number, ...start, trend: [] }));
  table.course.forEach((number, row) => {
    const course = courses[number];
    course.flagged += table.flagged[row];
    course.fresh += table.newly_at_risk[row];
    course.lapsed += views.lapsed.has(row);
    course.back += table.came_back[row];
    if (!views.active.has(row)) return;
    course.active += 1;
    course.expected += table.risk[row];
  });
  weeks.course.forEach((number, row) => courses[number].trend.push(weeks.active[row]));
  courses.sort((a, b) => b.flagged - a.flagged || b.expected - a.expected || a.number - b.number);

  let chosen = null;
  function rowOf({ name, number, flagged, fresh, active, expected, lapsed, back, trend }) {
    const onclick = () => onChoice(number === chosen ? null : number);
    const button = make("button", { className: "link", value: number, ariaPressed: number === chosen, onclick }, name);
    const recent = trend.slice(-8);
    const picture = bars(recent, Math.max(...recent), `Active in each week, oldest first: ${recent.join(", ")}`);
    const more = [Number.isNaN(expected) ? "–" : whole(expected), whole(lapsed), whole(back), picture];
    const row = numberRow(button, styled("b", "", whole(flagged)), whole(fresh), whole(active));
    row.append(...more.map((content) => styled("td", "number wide-only", content)));
    return row;
  }

  find("#overview").hidden = false;
  // Few at a time, so that the first screen still shows whom to contact.
  paged(find("#overview"), innerWidth < 600 ? 3 : 4, rowOf, { printed: 100 })(courses);
  return (course) => {
    chosen = course;
    for (const button of document.querySelectorAll("#overview .link")) button.ariaPressed = +button.value === course;
  };
}
