// The sentence at the top. Returns a function that makes it count the chosen `courses`, or with none the whole list.
function headline({ byDropout }) {
  const [standing, fresh] = [find("#standing"), find("#fresh")];
  const unfiltered = [standing, fresh].map((part) => [part, [...part.childNodes]]);
  return (courses, query, choices) => {
    if (!courses) return unfiltered.forEach(([part, nodes]) => part.replaceChildren(...nodes));
    const [flagged, eligible, added] = ["flagged", "eligible", "fresh"].map((name) => courses.reduce((sum, each) => sum + each[name], 0));
    const place = query.course || courses.length === 1 ? titleOf(query.course ?? courses[0].course_id) : counted(courses.length, "course");
    const learners = counted(eligible, `${byDropout ? "reachable" : "active"} learner`);
    standing.replaceChildren(styled("strong", "", `${whole(flagged)} of ${learners}`), ` in ${place}`, choices.length ? ` (${choices.join(", ")})` : "");
    fresh.replaceChildren(...(added ? [styled("strong", "", `${whole(added)} ${added === 1 ? "is" : "are"} new`), " to the list."] : []));
  };
}
