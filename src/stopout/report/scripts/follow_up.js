// What only the app can keep: contacts and their results, snoozes, excuses and changes of tutor.
function followUp(backend, { tutors }, refresh) {
  const SNOOZE_DAYS = 2 * WEEK;
  const { how, result, date } = find("#contact form").elements;
  find("#reassign select").append(...tutors.map((tutor) => new Option(tutor, tutor)));

  // `fields` turns what the form holds into what the server takes.
  function ask(id, action, title, rows, values, fields, then) {
    const learners = rows.map(({ course_id, learner_id }) => ({ course_id, learner_id }));
    const save = (typed) => backend.write(action, { learners, ...fields(typed) });
    askInForm(find(id), `${title} ${whoOf(rows)}`, values, save, async () => {
      then?.();
      say(`Saved for ${whoOf(rows)}.`);
      await refresh();
    });
  }

  function recordContact(rows, then) {
    date.max = today();
    ask("#contact", "contacts", "Record a contact with", rows, { date: today() }, (typed) => typed, then);
  }

  function snooze(rows) {
    find("#snooze input").min = today();
    const values = { until: isoDay(dayNumber(today()) + SNOOZE_DAYS) };
    ask("#snooze", "snooze", "Snooze", rows, values, ({ until, undo }) => ({ until: undo ? null : until }));
  }

  const excuse = (rows) => ask("#excuse", "excuse", "Excuse", rows, {}, ({ undo }) => ({ excused: !undo }));
  const reassign = (rows) => ask("#reassign", "reassign", "Reassign", rows, {}, (typed) => typed);

  // A result is often known only days after the contact, so it can be set here.
  function contactItem(contact) {
    const menu = Object.assign(result.cloneNode(true), { id: `result ${contact.id}`, value: contact.result ?? "" });
    // A contact that came from a file may have a result in other words.
    if (menu.selectedIndex < 0) menu.append(new Option(contact.result, contact.result, true, true));
    menu.ariaLabel = `Result of the contact on ${fullDate(contact.date)}`;
    menu.onchange = () => backend.write("result", { id: contact.id, result: menu.value }).then(() => say("Saved the result."));
    const way = [...how.options].find(({ value }) => value === contact.how)?.text ?? contact.how;
    const when = make("div", {}, styled("b", "", fullDate(contact.date)), ...[way, contact.by].map((text) => text && ` · ${text}`));
    return make("li", {}, when, menu, contact.note && styled("div", "note", contact.note));
  }

  const actions = { "Record contact": recordContact, Snooze: snooze, Excuse: excuse };
  return { recordContact, contactItem, actions: tutors.length ? { ...actions, Reassign: reassign } : actions };
}
