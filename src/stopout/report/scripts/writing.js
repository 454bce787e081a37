// Drafts for some learners: one message each, or one for all in Bcc. The page itself sends nothing.
// Returns the action. In the app, `recordContact` is offered for those whose draft was opened or copied.
function writing(data, backend, recordContact) {
  const dialog = find("#writing");
  const part = (selector) => dialog.querySelector(selector);
  const { mode, kind, subject, body } = part("#draft").elements;
  const showPager = pager(dialog, 1, (place) => turnTo(place));
  const editTemplate = templateEditor(backend);
  kind.append(new Option("For anyone", "many"), ...Object.entries(data.kinds).map(([name, { label }]) => new Option(label, name)));
  // A draft is { rows, blind, fields, kind, subject, body }. They are kept by place, so that turning loses no typing.
  let rows, drafts, draft, edited, written, wanted;

  const templateOf = (name) => edited[name] ?? TEMPLATES[name];
  const addresses = () => [...new Set(draft.rows.flatMap(mailAddresses))];
  function fromTemplate(start, name) {
    const template = templateOf(name);
    const text = { subject: filled(template.subject, start.fields), body: filled(template.body, start.fields) };
    return Object.assign(start, { kind: name }, text);
  }

  async function newDraft(place) {
    if (place === "all") return fromTemplate({ rows, blind: true, fields: sharedFields(rows) }, "many");
    const { row, work } = await backend.learner(rows[place].course_id, rows[place].learner_id);
    return fromTemplate({ rows: [row], blind: false, fields: ownFields(row, work) }, row.kind || "many");
  }

  async function turnTo(place) {
    const kept = drafts;
    wanted = place;
    kept[place] ??= await newDraft(place);
    if (wanted !== place || kept !== drafts) return;
    draft = kept[place];
    showPager(draft.blind ? 0 : place, draft.rows.length, rows.length);
    if (!draft.blind) part(".pager span").textContent = `Message ${place + 1} of ${rows.length}`;
    show();
  }

  function show() {
    [kind.value, subject.value, body.value] = [draft.kind, draft.subject, draft.body];
    const [first, { length }] = [draft.rows[0], addresses()];
    const to = draft.blind ? `Bcc: ${length} address${length === 1 ? "" : "es"}` : `To: ${nameOf(first)}`;
    part("#recipients").replaceChildren(styled("b", "", to), draft.blind ? "" : ` ${addresses().join(", ")}`);
    part("#copy-addresses").textContent = draft.blind ? "Copy addresses for Bcc" : "Copy address";
    part("#copy-addresses").hidden = !length;
    part(".said").textContent = "";
    showLink();
  }

  function showLink() {
    const link = mailLink(addresses(), draft.blind, draft);
    const tooLong = addresses().length > 0 && link.length > LONGEST_MAIL_LINK;
    const without = draft.rows.filter((row) => !hasAddress(row)).map(nameOf);
    const named = without.length > 5 ? `${without.slice(0, 5).join(", ")} and ${without.length - 5} more` : without.join(", ");
    const notes = [
      named && `No email address for ${named}. Copy the message, and send it another way.`,
      tooLong && `This is too long for a mail link. Copy it into a new message${draft.blind ? ", with the addresses in Bcc" : ""}.`,
    ].filter(Boolean);
    Object.assign(part(".notice"), { textContent: notes.join(" "), hidden: !notes.length });
    Object.assign(part("#open-mail"), { href: link, hidden: tooLong || !addresses().length });
  }

  function showWritten() {
    part("#record-written").hidden = !recordContact || !written.size;
    part("#record-written").textContent = `Record ${written.size === 1 ? "this contact" : `${written.size} contacts`}`;
  }

  // A message to many reaches only those with an address, unless none has one and it goes another way.
  function markWritten() {
    for (const row of addresses().length ? draft.rows.filter(hasAddress) : draft.rows) written.set(keyOf(row), row);
    showWritten();
  }

  async function copy(text, what) {
    await navigator.clipboard.writeText(text);
    part(".said").textContent = `Copied the ${what}.`;
  }

  part("#draft").onsubmit = (event) => event.preventDefault();
  part("fieldset").onchange = () => turnTo(mode.value === "all" ? "all" : 0);
  kind.onchange = () => show(fromTemplate(draft, kind.value));
  subject.oninput = body.oninput = () => showLink(Object.assign(draft, { subject: subject.value, body: body.value }));
  part("#open-mail").onclick = markWritten;
  part("#copy-message").onclick = () => copy(`${draft.subject}\n\n${draft.body}`, "message").then(markWritten);
  part("#copy-addresses").onclick = () => copy(addresses().join(", "), draft.blind ? "addresses. Paste them into Bcc" : "address");
  part("#edit-template").onclick = () =>
    editTemplate(draft.kind, kind.selectedOptions[0].text, templateOf(draft.kind), async () => {
      edited = await backend.templates();
      for (const each of Object.values(drafts)) if (each.kind === draft.kind) fromTemplate(each, each.kind);
      show();
    });
  part("#record-written").onclick = () =>
    recordContact([...written.values()], () => {
      written.clear();
      if (draft.rows.length === rows.length) return dialog.close();
      part(".pager button:last-child").focus();
      showWritten();
    });

  return async (chosen) => {
    [rows, drafts, written, mode.value] = [chosen, {}, new Map(), "each"];
    edited = await backend.templates();
    part("h2").textContent = `Write to ${whoOf(rows)}`;
    part("fieldset").hidden = rows.length < 2;
    showWritten();
    await turnTo(0);
    dialog.showModal();
  };
}

// Returns a function that opens a template for editing, and calls `then` once it is saved or reset.
function templateEditor(backend) {
  const known = Object.keys(sharedFields([]));
  const spelled = known.map((name) => `{${name}}`).join(", ");
  find("#template .fields").textContent = spelled;
  return (kind, label, template, then) =>
    askInForm(find("#template"), `Template: ${label}`, template, async ({ subject, body, undo }) => {
      const unknown = [...`${subject} ${body}`.matchAll(FIELD)].find(([, , name]) => !known.includes(name));
      if (unknown && !undo) throw new Error(`There is no field {${unknown[2]}}. Choose from ${spelled}.`);
      await backend.saveTemplate(kind, undo ? null : { subject, body });
      await then();
    });
}
