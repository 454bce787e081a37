// How the last weeks' lists turned out, beside the days-absent rule and picking at random.
const FEWEST_TO_JUDGE = 10;

function showRecord(record, course) {
  const names = ["active", "absent", "flagged", "caught", "caught_by_rule", "caught_by_chance"];
  record.caught_by_chance ??= record.flagged.map((flagged, row) => (flagged * record.absent[row]) / record.active[row]);
  const lists = totals(record, course, "as_of", names);
  const all = Object.fromEntries(names.map((name) => [name, lists.reduce((sum, list) => sum + list[name], 0)]));
  const enough = Math.min(all.flagged, all.absent) >= FEWEST_TO_JUDGE;

  function verdict() {
    if (!lists.length) return ["Too early to judge.", " No earlier week has a known outcome yet."];
    const facts =
      ` The last ${lists.length > 1 ? `${lists.length} lists` : "list"} put ${counted(all.flagged, "name")} forward,` +
      ` and ${whole(all.caught)} of those then missed the whole week.`;
    if (!enough) return ["Too little data to judge.", `${facts} With numbers this small, luck decides the result.`];
    // Two standard errors of a difference between counts, which is cautious, since the lists overlap.
    const spread = (caught) => caught * (1 - caught / all.flagged);
    const luck = Math.max(2 * Math.sqrt(spread(all.caught) + spread(all.caught_by_rule)), 2);
    const lead = all.caught - all.caught_by_rule;
    const word = lead > luck ? "Better than" : lead < -luck ? "Worse than" : "Too close to tell apart from";
    return [`${word} picking by days absent.`, facts];
  }

  function meter(label, caught, className) {
    const share = caught / all.flagged;
    const fill = make("i", { className, style: `width:${100 * share}%` });
    return [make("span", {}, label), styled("span", "meter", fill), styled("b", "", `${percent(share)} absent`)];
  }

  const rowOf = (list) =>
    numberRow(
      spokenDay(list.as_of),
      whole(list.flagged),
      styled("b", "", whole(list.caught)),
      whole(list.caught_by_rule),
      `${whole(list.absent)} of ${whole(list.active)}`,
    );

  const [judgement, facts] = verdict();
  find("#verdict").replaceChildren(styled("b", "", judgement), facts);
  find("#record-figures").hidden = !lists.length;
  find("#comparison").hidden = !enough;
  find("#comparison").replaceChildren(
    ...meter("These lists", all.caught, "ours"),
    ...meter("Picking by days absent", all.caught_by_rule, ""),
    ...meter("Picking at random", all.caught_by_chance, ""),
  );
  find("#record tbody").replaceChildren(...lists.map(rowOf).reverse());
}
