// Builds the page's parts. Text only ever enters as text nodes, so nothing that users wrote is read as markup.
const find = (selector) => document.querySelector(selector);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const styled = (tag, className, ...children) => make(tag, { className }, ...children);
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
const alphabetical = new Intl.Collator(undefined, { numeric: true }).compare;
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (Number.isFinite(share) ? `${Math.round(share * 100)}%` : "–");

const WEEK = 7;
const DAY_MS = 86_400_000;
const dayFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const spokenDay = (day) => dayFormat.format(day * DAY_MS);

function numberRow(heading, ...cells) {
  return make("tr", {}, make("th", { scope: "row" }, heading), ...cells.map((cell) => styled("td", "number", cell)));
}

function bars(values, most, description) {
  const bar = (value) => make("i", value ? { style: `height:${10 + (90 * value) / most}%` } : { className: "none" });
  const properties = { className: "bars", role: "img", ariaLabel: description, title: description };
  return make("span", properties, ...Array.from(values, bar));
}

// Returns a function that shows the first page of some items. On paper, a page holds `printed` of them.
function paged(section, size, rowOf, { scroll = false, printed = size } = {}) {
  const [body, pager] = [section.querySelector("tbody"), section.querySelector(".pager")];
  let [items, start] = [[], 0];
  const status = make("span", { role: "status" });
  const [back, on] = [["Previous", -size], ["Next", size]].map(([label, step]) =>
    make("button", { onclick: () => turn(step) }, label),
  );
  pager.append(status, back, on);

  function draw(first = start, count = size) {
    const shown = items.slice(first, first + count);
    body.replaceChildren(...Array.from(shown, rowOf));
    status.textContent = `${whole(first + 1)} to ${whole(first + shown.length)} of ${whole(items.length)}`;
    pager.hidden = shown.length === items.length;
    // A button that is really disabled would drop the keyboard's place.
    back.ariaDisabled = start === 0;
    on.ariaDisabled = start + size >= items.length;
  }

  function turn(step) {
    if (start + step < 0 || start + step >= items.length) return;
    start += step;
    draw();
    if (scroll) section.scrollIntoView();
  }

  addEventListener("beforeprint", () => draw(items.length <= printed ? 0 : start, printed));
  addEventListener("afterprint", () => draw());
  return (next) => {
    [items, start] = [next, 0];
    draw();
  };
}
