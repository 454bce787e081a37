// The list's views, search, filters and sorting. Each passes `go` a change to the address.
// Returns a function that makes them show a query, with the size of each view. That gives the query's parts in words.
function listControls(data, views, overview, go) {
  const [search, headings] = [find("#search"), [...document.querySelectorAll("#list th[data-sort]")]];
  const opening = (view) => ({ view, sort: undefined, way: undefined });
  let viewBeforeSearch = null;

  const tabs = Object.entries(views).map(([name, { label, optional }]) => {
    const onclick = () => {
      viewBeforeSearch = null;
      go(opening(name));
    };
    return make("button", { name, onclick, hidden: Boolean(optional) }, `${label} `, styled("span", "count"));
  });
  find("#views").append(...tabs);

  function menu(filter, everything, choices, labelOf) {
    const values = [...new Set(choices)].sort((a, b) => alphabetical(labelOf(a), labelOf(b)));
    const onchange = () => go({ [filter]: values[select.selectedIndex - 1] });
    const select = make("select", { id: `filter-${filter}`, ariaLabel: `Filter by ${filter}`, onchange });
    for (const label of [everything, ...values.map(labelOf)]) select.append(new Option(label));
    return { filter, select, values, labelOf };
  }
  const menus = [
    menu("course", "All courses", data.courses, titleOf),
    menu("tutor", "All tutors", overview.filters.tutor, (tutor) => tutor || "No tutor"),
    menu("group", "All groups", overview.filters.group, (group) => group || "No group"),
    menu("kind", "All kinds", overview.filters.kind, (kind) => data.kinds[kind]?.label ?? kind),
  ];
  find("#filters").append(...menus.map(({ select }) => select));

  find("#only-new").onclick = () => go({ new: "new" in address.read() ? undefined : 1 });
  find("#clear").onclick = () => {
    search.focus();
    go({ ...without([...FILTERS, ...NARROWINGS]), ...(viewBeforeSearch && opening(viewBeforeSearch)) });
    viewBeforeSearch = null;
  };

  // Someone who types a name wants that person, whichever view they are in.
  search.oninput = () => {
    const { view, q } = addressedQuery(views);
    const [was, searching, before] = [Boolean(q.trim()), Boolean(search.value.trim()), viewBeforeSearch];
    if (searching !== was) viewBeforeSearch = searching ? view : null;
    go({ q: search.value || undefined, ...(searching !== was && opening(searching ? "everyone" : (before ?? view))) });
  };
  for (const { firstChild: button, dataset } of headings) {
    button.onclick = () => {
      const { sort, way } = addressedQuery(views);
      go({ sort: dataset.sort, way: dataset.sort === sort ? -way : 1 });
    };
  }

  return (query, counts) => {
    if (search.value !== query.q) search.value = query.q;
    for (const tab of tabs) {
      tab.lastChild.textContent = whole(counts[tab.name]);
      tab.ariaPressed = tab.name === query.view;
      tab.hidden &&= !counts[tab.name] && tab.name !== query.view;
    }
    for (const heading of headings) {
      const rising = query.way > 0 === (query.sort === "name");
      heading.ariaSort = heading.dataset.sort !== query.sort ? null : rising ? "ascending" : "descending";
    }
    for (const { filter, select, values } of menus) {
      select.selectedIndex = filter in query && !values.includes(query[filter]) ? -1 : values.indexOf(query[filter]) + 1;
      select.hidden = values.length < 2 && !(filter in query);
    }
    find("#only-new").ariaPressed = "new" in query;
    find("#clear").hidden = !query.q && ![...FILTERS, "new"].some((filter) => filter in query);
    const chosen = menus.filter(({ filter }) => filter in query).map(({ filter, labelOf }) => [filter, labelOf(query[filter])]);
    const words = { view: views[query.view].label, ...Object.fromEntries(chosen), new: "new" in query && "New", q: query.q.trim() };
    find("#list-title").textContent = Object.values(words).filter(Boolean).join(" · ");
    return words;
  };
}
