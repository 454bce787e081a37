// Puts the teacher's page together, over the backend that it was rendered with.
(async () => {
  const data = JSON.parse(find("#data").textContent);
  data.courses.forEach((course, at) => courseTitles.set(course, data.titles[at]));
  const backend = await openBackend(data);
  const overview = await backend.overview();

  function showCourse(course) {
    const name = data.courses.length === 1 ? data.titles[0] : course ? titleOf(course) : "all courses";
    for (const scope of document.querySelectorAll(".scope")) scope.textContent = `everyone in ${name}`;
    showTrends(overview.weeks, course);
    showRecord(overview.results, overview.record, course);
  }

  const refresh = () => Promise.all([list.refresh(), showLearner()]);
  const kept = backend.write && followUp(backend, overview, refresh);
  const actions = { Write: writing(data, backend, kept?.recordContact), ...kept?.actions };
  const showCounts = courseOverview(overview, (course) => list.go({ course }));
  const list = learnerList(data, backend, overview, actions, showCourse, showCounts);
  const showLearner = learnerView(data, backend, overview, actions, kept?.contactItem);

  if (!kept) {
    const stepRow = ({ label, step }) => make("tr", {}, make("th", { scope: "row" }, label), make("td", {}, step));
    const steps = [["kind", "next_step"], ...Object.entries(data.kinds).map(([name, { step }]) => [name, step])];
    find("#steps tbody").append(...Object.values(data.kinds).filter(({ step }) => step).map(stepRow));
    find("#steps button").onclick = () => downloadCsv("next_steps.csv", steps, data.formulaStart);
  }

  await list.refresh();
  find("#loading").remove();
  find("main").dataset.ready = "";
  addEventListener("hashchange", refresh);
  await showLearner();
})();
