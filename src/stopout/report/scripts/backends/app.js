// The app's backend, which asks the server. The page knows a backend only by these functions, and awaits each:
//   overview()                     { courses, weeks, record, results, filters, tutors }
//   learners(query, start, count)  { total, counts, rows, courses }: a page of a list, the size of each view, and
//                                  each course's counts under FILTERS, or null if none is on
//   learnersAtOnce(...)            the same, but not as a promise, since a browser's Print waits for none
//   learner(course, id)            { row, work, risks, contacts }
//   exportList(query, name)        saves the whole list as CSV
//   templates()                    the edited ones, by kind; saveTemplate(kind, template) sets one, and null resets it
//   write(action, fields)          keeps a contact, result, snooze, excuse or reassignment; the report has none
// Days are written like 2024-01-31, and what is unknown is null.
function openBackend({ api, csrf }) {
  const FAILED = "That did not work. Reload the page, and sign in again if you are asked to.";
  const reach = (path, options) =>
    fetch(api + path, options).catch(() => {
      throw new Error("stopout does not answer. Check that it is running, and try again.");
    });

  async function ask(path, options) {
    const response = await reach(path, options);
    const answer = await response.json().catch(() => null);
    if (response.ok && answer) return answer;
    throw new Error(answer?.error ?? FAILED);
  }

  function learnersAtOnce(query, start, count) {
    const request = new XMLHttpRequest();
    request.open("GET", `${api}learners?${new URLSearchParams({ ...query, start, count })}`, false);
    request.send();
    return JSON.parse(request.responseText);
  }

  async function exportList(query, name) {
    const response = await reach(`export?${new URLSearchParams(query)}`);
    if (!response.ok || response.redirected) throw new Error(FAILED);
    download(name, await response.blob());
  }

  const get = (path, fields) => ask(fields ? `${path}?${new URLSearchParams(fields)}` : path);
  const headers = { "Content-Type": "application/json", "X-CSRFToken": csrf };
  const write = (action, fields) => ask(action, { method: "POST", headers, body: JSON.stringify(fields) });
  return {
    overview: () => get("overview"),
    learners: (query, start, count) => get("learners", { ...query, start, count }),
    learner: (course, id) => get("learner", { course, id }),
    learnersAtOnce,
    exportList,
    templates: () => get("templates"),
    saveTemplate: (kind, template) => write("templates", { kind, subject: null, body: null, ...template }),
    write,
  };
}
