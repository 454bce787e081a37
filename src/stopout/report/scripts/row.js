// One learner's row of the list, and the parts of it that their own view repeats.
const nameOf = (row) => row.name || row.learner_id;
const keyOf = (row) => `${new URLSearchParams({ of: row.course_id, learner: row.learner_id })}`;
const quietLine = (text) => text && styled("div", "quiet", text);

// The nudge undoes the loss of digits in packing, so that the figure agrees with its band.
const riskFigure = (chance) => (chance < 0.005 ? "<1%" : chance >= 0.995 ? ">99%" : percent(chance + 1e-6));

// A list that holds some learners back gives their tutors no ranks.
const rankFigure = (rank) => (rank ? `No. ${whole(rank)}` : "–");

function tagsOf(row, markFlagged) {
  const tag = (holds, className, text) => holds && styled("span", `tag ${className}`, text);
  return [
    tag(markFlagged && row.flagged, "contact", "Contact"),
    tag(row.newly_at_risk, "new", "New"),
    tag(row.finished, "", "Finished"),
    tag(row.withdrawn, "", "Withdrawn"),
    tag(row.excused, "", "Excused"),
    row.snoozed_until && tag(true, "", `Snoozed until ${shortDate(row.snoozed_until)}`),
    row.last_contacted && tag(true, "done", `Contacted ${shortDate(row.last_contacted)}`),
  ].filter(Boolean);
}

function riskOf(data, { risk, rank, band, status, dropout_risk: dropout, dropout_rank: dropoutRank }) {
  if (data.byDropout) {
    const main = dropout === null ? rankFigure(dropoutRank) : riskFigure(dropout);
    return [styled("b", "", main), quietLine(risk !== null && `absent next week: ${riskFigure(risk)}`)];
  }
  if (status === "not_started") return [];
  if (!band) return [styled("b", "", rankFigure(rank)), quietLine(rank && `of the ${status}`)];
  return [styled("b", "", riskFigure(risk)), styled("span", `band ${band}`, band)];
}

function reasonsOf(row) {
  function reason(text) {
    const [, claim, comparison] = text.match(/^(.*?)( \(.*\))?$/s);
    return make("li", {}, claim, comparison && " ", comparison && styled("span", "quiet", comparison.trim()));
  }
  return make("ul", {}, ...(row.reasons ?? "").split(" | ").filter(Boolean).map(reason));
}

function stepOf(data, row) {
  const { label, step } = data.kinds[row.kind] ?? {};
  return [styled("b", "", label), styled("div", "", step)];
}

function learnerRow(data, row, checkbox, { showCourse, markFlagged }) {
  const cell = (className, ...children) => make("td", { className, role: "cell" }, ...children);

  function who() {
    const { learner_id: id, email } = row;
    const href = address.with({ of: row.course_id, learner: id });
    return cell(
      "who",
      checkbox,
      make("a", { href, id: `open ${keyOf(row)}`, ariaHasPopup: "dialog" }, styled("bdi", "name", nameOf(row))),
      " ",
      ...tagsOf(row, markFlagged),
      quietLine(showCourse && titleOf(row.course_id)),
      quietLine([id !== nameOf(row) && id !== email && !mailAddresses(row).includes(id) && id, row.tutor, row.group].filter(Boolean).join(" · ")),
      ...contactLines(row).map(quietLine),
    );
  }

  function seen() {
    if (row.days_absent === null) return cell("seen", quietLine("never"));
    // The weeks before a learner's first visit are no absence.
    const weeks = row.recent_weeks?.slice(-row.weeks_shown) ?? [];
    const when = row.status === "active" && row.last_seen ? weekday(row.last_seen) : `${counted(row.days_absent, "day")} ago`;
    return cell("seen", bars(weeks, WEEK, `Days active in each week, oldest first: ${weeks.join(", ")}`), quietLine(when));
  }

  const [risk, why, step] = [cell("risk", ...riskOf(data, row)), cell("why", reasonsOf(row)), cell("step", ...stepOf(data, row))];
  return make("tr", { role: "row" }, who(), risk, seen(), why, step);
}
