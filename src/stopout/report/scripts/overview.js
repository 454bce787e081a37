// The table of courses, in which choosing one narrows the whole page to it.
// Returns a function that shows the counts under the filters, or with none those of the whole list.
function courseOverview({ courses: all, weeks }, onChoice) {
  if (all.length < 2) return () => {};
  const trends = new Map(all.map(({ course_id }) => [course_id, []]));
  for (const week of weeks) trends.get(week.course_id)?.push(week.active);

  let [courses, chosen, first] = [[], undefined, 0];
  function rowOf({ course_id: name, flagged, fresh, active, expected, lapsed, back }) {
    const onclick = () => onChoice(name === chosen ? undefined : name);
    const button = make("button", { className: "link", id: `course ${name}`, ariaPressed: name === chosen, onclick }, titleOf(name));
    const recent = trends.get(name).slice(-8);
    const picture = bars(recent, Math.max(...recent), `Active in the whole course each week, oldest first: ${recent.join(", ")}`);
    const more = [Number.isFinite(expected) ? whole(expected) : "–", whole(lapsed), whole(back), picture];
    const row = numberRow(button, styled("b", "", whole(flagged)), whole(fresh), whole(active));
    row.append(...more.map((content) => styled("td", "number wide-only", content)));
    return row;
  }

  // Few at a time, so that the first screen still shows whom to contact.
  const size = innerWidth < 600 ? 3 : 4;
  const showPager = pager(find("#overview"), size, (start) => draw((first = start), size));
  function draw(start, count) {
    const shown = courses.slice(start, start + count);
    keepingFocus(() => find("#overview tbody").replaceChildren(...shown.map(rowOf)));
    showPager(start, shown.length, courses.length);
  }
  addEventListener("beforeprint", () => draw(0, courses.length));
  addEventListener("afterprint", () => draw(first, size));

  return (filtered, course) => {
    const counts = (filtered ?? all).toSorted((a, b) => b.flagged - a.flagged || b.expected - a.expected);
    if (counts.length !== courses.length) first = 0;
    [courses, chosen] = [counts, course];
    find("#overview").hidden = !courses.length;
    draw(first, size);
  };
}

// Sums the `names` fields over the rows of a course (or all, for null) that share the day `key`, in its order.
// In the sums that day is a number.
function totals(rows, course, key, names) {
  const sums = new Map();
  for (const row of rows) {
    if (course !== null && row.course_id !== course) continue;
    if (!sums.has(row[key])) sums.set(row[key], { [key]: dayNumber(row[key]) });
    const sum = sums.get(row[key]);
    for (const name of names) sum[name] = (sum[name] ?? 0) + row[name];
  }
  return [...sums.values()].sort((a, b) => a[key] - b[key]);
}
