// Two comforts for the app's own pages: files that are dropped anywhere, and progress that moves on by itself.
const POLL_MS = 400;

const upload = document.querySelector("#upload");
if (upload) {
  const log = upload.elements.log;
  const onChooser = (event) => event.target.type === "file";
  addEventListener("dragover", (event) => onChooser(event) || event.preventDefault());
  addEventListener("drop", (event) => {
    if (onChooser(event)) return;
    event.preventDefault();
    log.files = event.dataTransfer.files;
  });
  // The server cuts off an upload that is too large, which a browser shows only as a lost connection.
  upload.addEventListener("submit", (event) => {
    const files = [...upload.querySelectorAll("[type=file]")].flatMap((chooser) => [...chooser.files]);
    const tooLarge = files.reduce((bytes, file) => bytes + file.size, 0) > upload.dataset.limit;
    document.querySelector("#too-large").hidden = !tooLarge;
    document.querySelector("#sending").hidden = tooLarge;
    if (tooLarge) event.preventDefault();
  });
}

async function followJob() {
  const [step, bar] = ["#step", "progress"].map((selector) => document.querySelector(selector));
  const say = (words) => step.textContent === words || (step.textContent = words);
  try {
    const answer = await fetch(location.href, { redirect: "manual" });
    const now = new DOMParser().parseFromString(await answer.text(), "text/html");
    if (!now.querySelector("#step")) return location.replace(location.href);
    say(now.querySelector("#step").textContent);
    const done = now.querySelector("progress").getAttribute("value");
    done ? bar.setAttribute("value", done) : bar.removeAttribute("value");
  } catch {
    say("stopout does not answer. Is it still running?");
  }
  setTimeout(followJob, POLL_MS);
}
if (document.querySelector("#step")) setTimeout(followJob, POLL_MS);
