// Choosing several learners, from any page of a list, and the buttons that act on them all.
function learnerChoice(actions, fetchList) {
  const MOST = 500; // what the server takes in one write
  const [chosen, all] = [new Map(), find("#choice input")];
  let total = 0;

  function show(listed = total) {
    total = listed;
    for (const box of document.querySelectorAll("#list input")) box.checked = chosen.has(box.value);
    all.checked = chosen.size > 0 && chosen.size >= Math.min(total, MOST);
    all.indeterminate = chosen.size > 0 && !all.checked;
    find("#choice label span").textContent = total > MOST ? `Choose the first ${MOST}` : `Choose all ${whole(total)}`;
    find("#choice [role=status]").textContent = chosen.size ? `${whole(chosen.size)} chosen` : "";
    find("#choice .actions").hidden = !chosen.size;
  }

  function box(row) {
    const value = keyOf(row);
    const onchange = ({ target }) => {
      if (target.checked) chosen.set(value, row);
      else chosen.delete(value);
      show();
    };
    return make("input", { type: "checkbox", id: `choose ${value}`, value, ariaLabel: `Choose ${nameOf(row)}`, onchange });
  }

  all.onchange = async () => {
    const rows = all.checked ? await fetchList(MOST) : [];
    chosen.clear();
    for (const row of rows) chosen.set(keyOf(row), row);
    show();
  };
  find("#choice .actions").append(...actionButtons(actions, () => [...chosen.values()]));
  return { box, show, clear: () => chosen.clear() };
}

// An action is a function of some learners' rows, under its button's label.
const actionButtons = (actions, rows) =>
  Object.entries(actions).map(([label, act], place) =>
    make("button", { className: place ? "" : "primary", onclick: () => act(rows()) }, label),
  );
