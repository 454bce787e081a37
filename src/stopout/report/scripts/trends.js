// Activity and retention by week, for one course or for all.
function showTrends(data, weeks, course) {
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
  find("#trends tbody").replaceChildren(...rows.map(rowOf).reverse());

  // One week makes no trend.
  const drawn = data.charts && rows.length > 1;
  find("#trends .columns").hidden = !drawn;
  if (!drawn) return void (find("#trends details").open = true);

  const x = rows.map((week) => isoDay(week.last_day));
  const xaxis = {
    title: { text: "Week ending" },
    hoverformat: "Week to %-d %b %Y",
    tickformat: rows.length > 50 ? "%b %Y" : "%-d %b",
    tickvals: x.filter((_, at) => (x.length - 1 - at) % Math.ceil(x.length / 5) === 0),
  };
  const layout = { xaxis, height: 260, showlegend: true, hovermode: "x unified" };
  const bar = (name, color, value) => ({ type: "bar", name, x, y: rows.map(value), marker: { color } });
  charts.show(find("#activity"), {
    data: [
      bar("Also active the week before", charts.colour("accent"), (week) => week.stayed),
      bar("New or back", charts.colour("accent-light"), (week) => week.active - week.stayed),
    ],
    layout: { ...layout, barmode: "stack", yaxis: { tickformat: ",d", nticks: 6 } },
  });
  charts.show(find("#retention"), {
    data: [
      {
        name: "Came again from the week before",
        x,
        y: rows.map((week) => (week.active_week_before ? retention(week) : null)),
        mode: rows.length > 50 ? "lines" : "lines+markers",
        hovertemplate: "%{y:.0%} came again<extra></extra>",
      },
    ],
    layout: { ...layout, yaxis: { tickformat: ".0%", range: [0, 1.04] } },
  });
}
