// Previous and Next for a table of `size` rows a page. Returns a function that says which rows are shown.
function pager(section, size, turnTo) {
  const [nav, status] = [section.querySelector(".pager"), make("span", { role: "status" })];
  let first = 0;
  const [back, on] = [["Previous", -size], ["Next", size]].map(([label, step]) =>
    make("button", { onclick: ({ target }) => target.ariaDisabled === "true" || turnTo(Math.max(0, first + step)) }, label),
  );
  nav.append(status, back, on);
  return (start, shown, total) => {
    first = start;
    status.textContent = `${whole(start + 1)} to ${whole(start + shown)} of ${whole(total)}`;
    nav.hidden = shown === total;
    // A button that is really disabled would drop the keyboard's place.
    back.ariaDisabled = start === 0;
    on.ariaDisabled = start + shown >= total;
  };
}
