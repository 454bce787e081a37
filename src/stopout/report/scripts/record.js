// How the last weeks' lists turned out, as evaluation/record.py judged them.
function showRecord(results, rows, course) {
  const result = course === null ? results.all : results.courses?.[course];
  find("#record-figures").hidden = !result;
  if (!result) return find("#verdict").replaceChildren("Too early to judge. No earlier week has a known outcome yet.");

  const lists = totals(rows, course, "as_of", ["eligible", "absent", "flagged", "caught", "caught_by_rule"]);
  const facts =
    ` ${result.evidence} The last ${lists.length > 1 ? `${lists.length} lists` : "list"} put` +
    ` ${counted(result.flagged, "name")} forward, and ${whole(result.caught)} of those then missed the whole of the next week.`;
  find("#verdict").replaceChildren(styled("b", "", result.finding), facts);

  const labels = { lists: "These lists", rule: "Picking by days absent", chance: "Picking at random" };
  const meter = ([way, share]) => [
    make("span", {}, labels[way]),
    styled("span", "meter drawn", make("i", { className: way, style: `width:${100 * share}%` })),
    styled("b", "", `${percent(share)} absent`),
  ];
  find("#comparison").hidden = !result.hit_rates;
  find("#comparison").replaceChildren(...Object.entries(result.hit_rates ?? {}).flatMap(meter));

  const rowOf = (list) =>
    numberRow(
      spokenDay(list.as_of),
      whole(list.flagged),
      styled("b", "", whole(list.caught)),
      whole(list.caught_by_rule),
      `${whole(list.absent)} of ${whole(list.eligible)}`,
    );
  find("#record tbody").replaceChildren(...lists.map(rowOf).reverse());
}
