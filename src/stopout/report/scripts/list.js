// The list of learners: the page of it that the address asks for, its export and its printing.
function learnerList(data, backend, overview, actions, onCourse, onCounts) {
  const PAGE = 25;
  const MOST_PRINTED = 10_000; // about a thousand sheets. A browser would hang on a whole MOOC.
  const [views, showHeadline] = [listViews(data), headline(data)];
  const showControls = listControls(data, views, overview, go);
  const choice = learnerChoice(actions, async (most) => (await backend.learners(shown.query, 0, most)).rows);
  const showPager = pager(find("#learners"), PAGE, async (start) => {
    address.change({ start });
    await refresh();
    find("#list tbody a")?.focus({ preventScroll: true });
    find("#learners").scrollIntoView();
  });
  let [asked, shown] = [0, null];

  function go(changes) {
    address.change({ ...changes, start: undefined });
    return refresh();
  }

  async function refresh() {
    const [query, start, mine] = [addressedQuery(views), Math.max(0, parseInt(address.read().start) || 0), ++asked];
    const page = await backend.learners(query, start, PAGE);
    // A slow answer must not replace that of a later question.
    if (mine !== asked) return;
    if (start && !page.rows.length) return go({});
    if (JSON.stringify(query) !== JSON.stringify(shown?.query)) choice.clear();
    if (!shown || query.course !== shown.query.course) onCourse(query.course ?? null);
    const words = showControls(query, page.counts);
    shown = { query, start, words, ...page };
    showHeadline(page.courses, query, [words.tutor, words.group, words.kind].filter(Boolean));
    onCounts(page.courses, query.course);
    const narrowed = words.q || words.new || FILTERS.some((filter) => filter !== "course" && filter in query);
    const { note, nobody = "Nobody, this week." } = views[query.view];
    find("#view-note").replaceChildren(make("span", {}, note));
    find("#nobody").textContent = narrowed ? "Nobody here matches." : nobody;
    find("#nobody").hidden = page.total > 0;
    find("#list").hidden = find("#choice").hidden = find("#export").disabled = find("#print").disabled = !page.total;
    draw(page.rows, start);
    await Promise.all([pointToTheFading(shown), pointToHiddenMatches(shown)]);
  }

  function draw(rows, start) {
    const { query, total } = shown;
    const look = { showCourse: data.courses.length > 1 && !("course" in query), markFlagged: query.view !== "flagged" };
    keepingFocus(() =>
      find("#list tbody").replaceChildren(...rows.map((row) => learnerRow(data, row, choice.box(row), look))),
    );
    showPager(start, rows.length, total);
    choice.show(total);
  }

  // In an open course the surest to be absent only ever looked in, and a teacher may rather write to these.
  async function pointToTheFading(page) {
    const lookers = page.rows.filter((row) => row.kind === "looked_once");
    if (page.query.view !== "flagged" || "kind" in page.query || lookers.length <= page.rows.length / 2) return;
    const fading = { view: "active", kind: "fading" };
    const { total } = await backend.learners({ ...page.query, ...fading }, 0, 1);
    if (!total || page !== shown) return;
    const label = `See the ${whole(total)} who came steadily and are fading.`;
    const button = make("button", { className: "link", onclick: () => go(fading) }, label);
    find("#view-note").append(" Most of these looked only once. ", button);
  }

  async function pointToHiddenMatches(page) {
    if (!page.words.q) return;
    const { view, q, sort, way, ...filters } = page.query;
    if (view === "everyone" && !Object.keys(filters).length) return;
    const { total } = await backend.learners({ view: "everyone", q, sort, way }, 0, 1);
    if (total <= page.total || page !== shown) return;
    const onclick = () => {
      find("#search").focus();
      go({ ...without(Object.keys(filters)), view: "everyone" });
    };
    const hidden = `The filters hide ${counted(total - page.total, "matching learner")}. `;
    const button = make("button", { className: "link screen-only", onclick }, "Show every match");
    find(page.total ? "#view-note" : "#nobody").replaceChildren(hidden, button);
  }

  // If the paper cannot have every row, it says so above the first.
  addEventListener("beforeprint", () => {
    if (!shown || find("#learner[open]")) return;
    let { rows, start } = shown;
    try {
      if (rows.length < shown.total) [rows, start] = [wholeList(backend, shown.query, MOST_PRINTED), 0];
    } finally {
      draw(rows, start);
      const textContent = `Only ${whole(rows.length)} of these ${whole(shown.total)} learners are printed. Export CSV gives them all.`;
      Object.assign(find("#cut-short"), { textContent, hidden: rows.length >= shown.total });
    }
  });
  addEventListener("afterprint", () => {
    find("#cut-short").hidden = true;
    if (shown) draw(shown.rows, shown.start);
  });
  find("#print").onclick = () => print();
  find("#export").onclick = () => backend.exportList(shown.query, csvName([data.asOf, ...Object.values(shown.words)]));

  return { refresh, go };
}
