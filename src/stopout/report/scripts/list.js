// The list of learners and its controls: views, search, filters, sorting and export.
function learnerList(data, learners, onCourse) {
  const { table, views } = learners;
  const [search, headings] = [find("#search"), [...document.querySelectorAll("#list th[data-sort]")]];
  const [filters, menus] = [new Map(), {}];
  let [view, viewBeforeSearch, sort, way, shown] = ["flagged", null, "risk", 1, []];

  const rowOf = (row) =>
    learnerRow(data, learners, row, {
      showCourse: data.courses.length > 1 && !filters.has("course"),
      markFlagged: view !== "flagged",
    });
  const showRows = paged(find("#learners"), 25, rowOf, { scroll: true, printed: 500 });

  const tabs = Object.entries(views)
    .filter(([, { optional, has }]) => !optional || table.rank.some((_, row) => has(row)))
    .map(([name, { label }]) => {
      const onclick = () => {
        viewBeforeSearch = null;
        open(name);
      };
      return make("button", { name, onclick }, `${label} `, styled("span", "count"));
    });
  find("#views").append(...tabs);

  function open(name) {
    [view, sort, way] = [name, views[name].sort ?? "risk", 1];
    refresh();
  }

  function refresh() {
    const rows = learners.matching(filters, search.value);
    for (const tab of tabs) {
      const members = rows.filter(views[tab.name].has);
      tab.lastChild.textContent = whole(members.length);
      tab.ariaPressed = tab.name === view;
      if (tab.name === view) shown = learners.sorted(members, sort, way);
    }
    for (const heading of headings) {
      const rising = way > 0 === (sort === "name");
      heading.ariaSort = heading.dataset.sort !== sort ? null : rising ? "ascending" : "descending";
    }
    const chosen = [...filters.keys()].map((column) => menus[column].menu.selectedOptions[0].text);
    const narrowed = search.value.trim() || filters.size > filters.has("course");
    find("#list-title").textContent = [views[view].label, ...chosen, search.value].filter(Boolean).join(" · ");
    find("#view-note").replaceChildren(make("span", {}, views[view].note), ...pointerToTheFading(rows));
    find("#nobody").textContent = narrowed ? "Nobody here matches." : (views[view].nobody ?? "Nobody, this week.");
    find("#nobody").hidden = shown.length > 0;
    find("#list").hidden = find("#export").disabled = !shown.length;
    showRows(shown);
  }

  // In an open course the surest to be absent only ever looked in, and a teacher may rather write to these.
  function pointerToTheFading(rows) {
    const count = (among, kind) => among.filter((row) => table.kind[row] === kind).length;
    if (view !== "flagged" || count(shown, "looked_once") <= shown.length / 2 || !count(rows, "fading")) return [];
    const onclick = () => {
      view = "active";
      filter("kind", "fading");
    };
    const label = `See the ${whole(count(rows, "fading"))} who came steadily and are fading.`;
    return [" Most of these looked only once. ", make("button", { className: "link", onclick }, label)];
  }

  function filter(column, value) {
    const { menu, values } = menus[column];
    menu.selectedIndex = values.indexOf(value) + 1;
    if (value === undefined) filters.delete(column);
    else filters.set(column, value);
    refresh();
    if (column === "course") onCourse(value ?? null);
  }

  function addMenu(column, everything, labelOf) {
    const values = [...new Set(table[column])];
    if (values.length < 2) return;
    values.sort((a, b) => alphabetical(labelOf(a), labelOf(b)));
    const onchange = () => filter(column, values[menu.selectedIndex - 1]);
    const menu = make("select", { id: `filter-${column}`, ariaLabel: `Filter by ${column}`, onchange });
    for (const label of [everything, ...values.map(labelOf)]) menu.append(new Option(label));
    menus[column] = { menu, values };
    find("#filters").append(menu);
  }

  addMenu("course", "All courses", (course) => data.courses[course]);
  addMenu("tutor", "All tutors", (tutor) => tutor ?? "No tutor");
  addMenu("group", "All groups", (group) => group ?? "No group");
  addMenu("kind", "All kinds", (kind) => data.kinds[kind].label);

  // Someone who types a name wants that person, whichever view they are in.
  let searching = false;
  search.oninput = () => {
    const [was, before] = [searching, viewBeforeSearch];
    searching = Boolean(search.value.trim());
    if (searching === was) return refresh();
    viewBeforeSearch = searching ? view : null;
    open(searching ? "everyone" : (before ?? view));
  };
  for (const heading of headings) {
    heading.firstChild.onclick = () => {
      [sort, way] = [heading.dataset.sort, heading.dataset.sort === sort ? -way : 1];
      refresh();
    };
  }
  find("#export").onclick = () =>
    downloadCsv(`stopout-${data.asOf}-${view}.csv`, learners.spreadsheet(shown), data.formulaStart);
  if (!learners.hasRisk) find("[data-sort=risk] button").textContent = "Rank";

  refresh();
  return { chooseCourse: (course) => filter("course", course ?? undefined) };
}
