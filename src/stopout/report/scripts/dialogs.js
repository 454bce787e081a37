// Dialogs and messages. The browser's own <dialog> holds the focus, closes on Escape, and gives the focus back.
const whoOf = (rows) => (rows.length === 1 ? nameOf(rows[0]) : counted(rows.length, "learner"));

// Says something in the uppermost dialog, or else at the foot of the window.
function say(text) {
  const place = [...document.querySelectorAll("dialog[open] .said")].at(-1) ?? find("#said");
  place.textContent = text;
}
addEventListener("unhandledrejection", (event) => say(event.reason.message));
const unsay = () => document.querySelectorAll("#said, .said").forEach((place) => place.replaceChildren());
for (const event of ["click", "keydown"]) addEventListener(event, unsay, true);

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.querySelector(".close").onclick = () => dialog.close();
  let opener;
  dialog.addEventListener("focusin", ({ relatedTarget: from }) => from && !from.closest("dialog") && (opener = from));
  dialog.addEventListener("close", () => {
    if (dialog.open) return;
    dialog.querySelector(".said").textContent = "";
    // The list may have been drawn again since, and the browser would then have nowhere to put the focus.
    if (opener && !opener.isConnected) (document.getElementById(opener.id) ?? find("#search")).focus();
    opener = null;
  });
}

// Draws part of the page again, and leaves the focus on the control with the same id.
function keepingFocus(draw) {
  const focused = document.activeElement;
  draw();
  if (!focused.isConnected) document.getElementById(focused.id)?.focus();
}

// Opens a dialog's form with `values`. It stays open, with all that was typed, until `save` of its fields succeeds.
function askInForm(dialog, title, values, save, then) {
  const form = dialog.querySelector("form");
  form.reset();
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  dialog.querySelector("h2").textContent = title;
  let saving = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (saving) return;
    saving = true;
    try {
      await save(Object.fromEntries(new FormData(form, event.submitter)));
    } catch (error) {
      return say(error.message);
    } finally {
      saving = false;
    }
    dialog.close();
    then?.();
  };
  dialog.showModal();
}
