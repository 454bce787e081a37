// The list of learners: the page of it that the address asks for, its export and its printing.
function learnerList(data, backend, overview, actions, onCourse) {
  const [PAGE, MOST_PRINTED] = [25, 2000];
  const views = listViews(data);
  const showControls = listControls(data, views, overview, go);
  const choice = learnerChoice(actions, (most) => wholeList(backend, addressedQuery(views), most));
  const showPager = pager(find("#learners"), PAGE, async (start) => {
    address.change({ start });
    await refresh();
    find("#learners").scrollIntoView();
  });
  let [asked, shown, printing] = [0, null, false];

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
    shown = { query, start, ...page };
    showControls(query, page.counts);
    const narrowed = query.q.trim() || FILTERS.some((filter) => filter !== "course" && filter in query);
    const { note, nobody = "Nobody, this week." } = views[query.view];
    find("#view-note").replaceChildren(make("span", {}, note));
    find("#nobody").textContent = narrowed ? "Nobody here matches." : nobody;
    find("#nobody").hidden = page.total > 0;
    find("#list").hidden = find("#choice").hidden = find("#export").disabled = find("#print").disabled = !page.total;
    draw(page.rows, start);
    await pointToTheFading(shown);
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

  async function drawForPaper() {
    printing = true;
    const rows = await wholeList(backend, shown.query, MOST_PRINTED);
    if (printing) draw(rows, 0);
  }
  // A browser's own Print does not wait for a server, so the button and the keys fetch the list first.
  const printList = () => drawForPaper().then(print);
  find("#print").onclick = printList;
  addEventListener("keydown", (event) => {
    if (event.key !== "p" || !(event.ctrlKey || event.metaKey) || find("dialog[open]")) return;
    event.preventDefault();
    printList();
  });
  addEventListener("beforeprint", () => printing || drawForPaper());
  addEventListener("afterprint", () => {
    printing = false;
    draw(shown.rows, shown.start);
  });
  find("#export").onclick = () => backend.exportList(addressedQuery(views));

  return { refresh, go };
}
