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
