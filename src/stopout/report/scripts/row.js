// One learner's row of the list.
function learnerRow(data, learners, row, { showCourse, markFlagged }) {
  const { table } = learners;
  const cell = (className, ...children) => make("td", { className, role: "cell" }, ...children);
  const tag = (holds, className, text) => holds && styled("span", `tag ${className}`, text);
  const line = (text) => text && styled("div", "quiet", text);

  function who() {
    const [name, id, email] = [learners.name(row), table.learner_id[row], table.email?.[row]];
    const address = email && `mailto:${email.split("@").map(encodeURIComponent).join("@")}`;
    return cell(
      "who",
      styled("bdi", "name", name),
      " ",
      tag(markFlagged && table.flagged[row], "contact", "Contact"),
      tag(table.newly_at_risk[row], "new", "New"),
      tag(table.finished[row], "", "Finished"),
      tag(table.withdrawn[row], "", "Withdrawn"),
      line(showCourse && table.course_id[row]),
      line([id !== name && id !== email && id, table.tutor?.[row], table.group?.[row]].filter(Boolean).join(" · ")),
      line(email && make("a", { href: address }, email)),
    );
  }

  // The nudge undoes the loss of digits in packing, so that the figure agrees with its band.
  const figure = (chance) => (chance < 0.005 ? "<1%" : chance >= 0.995 ? ">99%" : percent(chance + 1e-6));

  function dropoutRisk() {
    const [chance, nextWeek] = [table.dropout_risk[row], table.risk[row]];
    const main = Number.isNaN(chance) ? `No. ${whole(table.dropout_rank[row])}` : figure(chance);
    return cell("risk", styled("b", "", main), line(!Number.isNaN(nextWeek) && `absent next week: ${figure(nextWeek)}`));
  }

  function absenceRisk() {
    const [chance, band, status] = [table.risk[row], table.band[row], table.status[row]];
    if (status === "not_started") return cell("risk");
    if (!band) return cell("risk", styled("b", "", `No. ${whole(table.rank[row])}`), line(`of the ${status}`));
    return cell("risk", styled("b", "", figure(chance)), styled("span", `band ${band}`, band));
  }

  function seen() {
    const [days, weeks] = [table.days_absent[row], learners.weeks(row)];
    if (Number.isNaN(days)) return cell("seen", line("never"));
    const active = table.status[row] === "active";
    const when = active ? weekdayFormat.format(table.last_seen[row] * DAY_MS) : `${counted(days, "day")} ago`;
    return cell("seen", bars(weeks, WEEK, `Days active in each week, oldest first: ${weeks.join(", ")}`), line(when));
  }

  function reason(text) {
    const [, claim, comparison] = text.match(/^(.*?)( \(.*\))?$/);
    return make("li", {}, claim, comparison && " ", comparison && styled("span", "quiet", comparison.trim()));
  }

  const kind = data.kinds[table.kind[row]];
  const why = cell("why", make("ul", {}, ...learners.reasons(row).map(reason)));
  const step = cell("step", styled("b", "", kind.label), styled("div", "", kind.step));
  return make("tr", { role: "row" }, who(), data.byDropout ? dropoutRisk() : absenceRisk(), seen(), why, step);
}

const weekdayFormat = new Intl.DateTimeFormat("en-GB", {
  weekday: "short",
  day: "numeric",
  month: "short",
  timeZone: "UTC",
});
