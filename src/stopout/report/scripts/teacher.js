// Puts the teacher's page together.
(async () => {
  const data = JSON.parse(find("#data").textContent);
  const tables = await unpack(data.tables);
  const learners = learnerQueries(data, tables.learners);

  function showCourse(course) {
    const name = data.courses.length === 1 ? data.courses[0] : (data.courses[course] ?? "all courses");
    for (const scope of document.querySelectorAll(".scope")) scope.textContent = `everyone in ${name}`;
    markCourse(course);
    showTrends(tables.weeks, course);
    showRecord(data.results, tables.record, course);
  }

  const list = learnerList(data, learners, showCourse);
  const markCourse = courseOverview(data, learners, tables.weeks, list.chooseCourse);
  showCourse(null);

  const stepRow = ({ label, step }) => make("tr", {}, make("th", { scope: "row" }, label), make("td", {}, step));
  const steps = [["kind", "next_step"], ...Object.entries(data.kinds).map(([name, { step }]) => [name, step])];
  find("#steps tbody").append(...Object.values(data.kinds).filter(({ step }) => step).map(stepRow));
  find("#steps button").onclick = () => downloadCsv("next_steps.csv", steps, data.formulaStart);

  find("#loading").remove();
  find("main").dataset.ready = "";
})();
