// Activity and retention by week, for one course or for all.
function showTrends(weeks, course) {
  const rows = totals(weeks, course, "last_day", ["active", "active_week_before", "stayed", "actions"]);
  const retention = (week) => week.stayed / week.active_week_before;
  const rowOf = (week) =>
    numberRow(
      spokenDay(week.last_day),
      whole(week.active),
      whole(week.active - week.stayed),
      percent(retention(week)),
      whole(week.actions),
    );
  find("#trends details tbody").replaceChildren(...rows.map(rowOf).reverse());

  // One week makes no trend.
  const drawn = rows.length > 1;
  find("#trends .columns").hidden = !drawn;
  if (!drawn) return void (find("#trends details").open = true);

  const x = { label: "Week ending", format: "day", values: rows.map((week) => week.last_day) };
  const series = (label, colour, style, value) => ({ label, colour, style, values: rows.map(value) });
  showChart(find("#activity"), {
    x,
    y: { format: "whole" },
    series: [
      series("Active", "accent-light", "bars", (week) => week.active),
      series("Also active the week before", "accent", "bars", (week) => week.stayed),
    ],
  });
  const known = (week) => (week.active_week_before ? retention(week) : null);
  showChart(find("#retention"), {
    x,
    y: { format: "percent", range: [0, 1.04] },
    series: [series("Came again from the week before", "accent", "line", known)],
  });
}
