// The app's backend, which asks the server. The page knows a backend only by these functions, and awaits each:
//   overview()                     { courses, weeks, record, results, filters, tutors }
//   learners(query, start, count)  { total, counts, rows }: a page of a list, and the size of each view
//   learner(course, id)            { row, work, risks, contacts }
//   exportList(query)              saves the whole list as CSV
//   templates()                    the edited ones, by kind; saveTemplate(kind, template) sets one, and null resets it
//   write(action, fields)          keeps a contact, result, snooze, excuse or reassignment; the report has none
// Days are written like 2024-01-31, and what is unknown is null.
function openBackend({ api, csrf }) {
  async function ask(path, options) {
    const response = await fetch(api + path, options).catch(() => {
      throw new Error("stopout does not answer. Check that it is running, and try again.");
    });
    const answer = await response.json().catch(() => null);
    if (response.ok && answer) return answer;
    throw new Error(answer?.error ?? "That did not work. Reload the page, and sign in again if you are asked to.");
  }

  const get = (path, fields) => ask(fields ? `${path}?${new URLSearchParams(fields)}` : path);
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrf };
  const write = (action, fields) => ask(action, { method: "POST", headers, body: JSON.stringify(fields) });
  return {
    overview: () => get("overview"),
    learners: (query, start, count) => get("learners", { ...query, start, count }),
    learner: (course, id) => get("learner", { course, id }),
    exportList: (query) => location.assign(`${api}export?${new URLSearchParams(query)}`),
    templates: () => get("templates"),
    saveTemplate: (kind, template) => write("templates", { kind, subject: null, body: null, ...template }),
    write,
  };
}
