// One learner's view, which is open whenever the address names them. Returns a function that follows the address.
function learnerView(data, backend, overview, actions, contactItem) {
  const [dialog, CHART_HEIGHT] = [find("#learner"), 170];
  const part = (selector) => dialog.querySelector(selector);
  let current;
  part(".actions").append(...actionButtons(actions, () => [current]));
  dialog.addEventListener("close", () => dialog.open || address.change({ learner: undefined, of: undefined }));

  function showWeeks(row) {
    const ofClass = new Map(totals(overview.weeks, row.course_id, "last_day", ["days", "active"]).map((w) => [w.last_day, w]));
    const weeks = (row.recent_weeks ?? [])
      .map((own, at, { length }) => ({ own, ago: length - 1 - at }))
      .map((week) => ({ ...week, day: dayNumber(data.asOf) - WEEK * week.ago }))
      .filter(({ day, ago }) => ofClass.has(day) || ago < row.weeks_shown);
    part("#own-weeks").hidden = !weeks.length;
    if (!weeks.length) return;
    const usual = weeks.map(({ day }) => ofClass.get(day)).map((week) => (week?.active ? week.days / week.active : null));
    const rows = weeks.map(({ day, own }, at) => numberRow(spokenDay(day), whole(own), usual[at]?.toFixed(1) ?? "–"));
    part("#own-weeks tbody").replaceChildren(...rows.reverse());
    showChart(part("#own-weeks .chart"), {
      height: CHART_HEIGHT,
      x: { label: "Week ending", format: "day", values: weeks.map(({ day }) => day) },
      y: { format: "tenths", range: [0, WEEK + 0.2] },
      series: [
        { label: "This learner", colour: "accent-light", style: "bars", values: weeks.map(({ own }) => own) },
        { label: "Classmates who came, on average", colour: "ink", style: "dashed", values: usual },
      ],
    });
  }

  function showRisks(risks) {
    const rowOf = ({ as_of, risk, rank, flagged }) =>
      numberRow(fullDate(as_of), risk === null ? "–" : riskFigure(risk), rankFigure(rank), flagged ? "Yes" : "No");
    part("#own-risks tbody").replaceChildren(...risks.map(rowOf).reverse());
    const drawn = risks.filter(({ risk }) => risk !== null).length > 1;
    part("#own-risks .chart").hidden = part("#own-risks summary").hidden = !drawn;
    part("#own-risks details").open = !drawn;
    if (!drawn) return;
    showChart(part("#own-risks .chart"), {
      height: CHART_HEIGHT,
      x: { label: "List of", format: "day", values: risks.map(({ as_of }) => dayNumber(as_of)) },
      y: { format: "percent", range: [0, 1.04] },
      series: [{ label: "Risk on each list", colour: "red", style: "line", values: risks.map(({ risk }) => risk) }],
    });
  }

  function showWork(work, leftOut) {
    const mark = (score) => (score === null ? "–" : `${+score.toPrecision(4)}`);
    function rowOf({ item, due, submitted, state, score, class_score: mean }) {
      const handedIn = make("span", {}, state !== "missed" && `${shortDate(submitted)} `);
      if (state !== "handed_in") handedIn.append(styled("span", `band ${state === "late" ? "medium" : "high"}`, state));
      return numberRow(item, shortDate(due), handedIn, mark(score), mark(mean === null ? null : +mean.toPrecision(3)));
    }
    part("#own-work tbody").replaceChildren(...work.map(rowOf).reverse());
    part("#own-work table").hidden = !work.length;
    const none = leftOut ? "This report leaves their work out." : "No work is known to be handed in or missed.";
    const cut = work.length < data.mostItems ? "" : `At most ${data.mostItems} are shown: the missed, then the latest.`;
    part("#own-work p").textContent = work.length ? cut : none;
  }

  function showContacts(contacts) {
    keepingFocus(() => part("#own-contacts ul").replaceChildren(...contacts.map(contactItem)));
    part("#own-contacts p").hidden = contacts.length > 0;
  }

  return async () => {
    const { learner: id, of: course } = address.read();
    if (id === undefined) return dialog.close();
    const { row, work, workLeftOut, risks, contacts } = await backend.learner(course, id);
    if (address.read().learner !== id) return;
    current = row;
    part("h2").replaceChildren(make("bdi", {}, nameOf(row)), " ", ...tagsOf(row, true));
    const seen = row.days_absent === null ? "never seen" : `last seen ${spokenDay(dayNumber(data.asOf) - row.days_absent)}`;
    const facts = new Set([titleOf(row.course_id), row.name && !mailAddresses(row).includes(id) && id, ...contactLines(row), row.tutor, row.group, seen]);
    part("header p").replaceChildren(...[...facts].filter(Boolean).flatMap((fact) => [" · ", fact]).slice(1));
    part(".risk div").replaceChildren(...riskOf(data, row).filter(Boolean));
    part(".why div").replaceChildren(row.reasons ? reasonsOf(row) : "No reason is given.");
    part(".step > span").replaceChildren(...stepOf(data, row));
    if (!dialog.open) dialog.showModal();
    showWeeks(row);
    showRisks(risks);
    showWork(work, workLeftOut);
    if (contactItem) showContacts(contacts);
  };
}
