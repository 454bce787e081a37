// Backends write a day like 2024-01-31. Charts count days from 1970.
const dayNumber = (iso) => Date.parse(iso) / DAY_MS;
const isoDay = (day) => new Date(day * DAY_MS).toISOString().slice(0, 10);
const today = () => isoDay((Date.now() - new Date().getTimezoneOffset() * 60_000) / DAY_MS);

function dateWording(parts) {
  const { format } = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC", ...parts });
  return (iso) => (iso ? format(Date.parse(iso)) : "–");
}
const [shortDate, fullDate, weekday] = [{}, { year: "numeric" }, { weekday: "short" }].map(dateWording);
