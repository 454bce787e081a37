// While a page prints, it is marked `data-paper`, which turns it light, and its closed sections are open.
{
  const opened = [];
  addEventListener("beforeprint", () => {
    document.documentElement.dataset.paper = "";
    opened.push(...document.querySelectorAll("details:not([open])"));
    for (const section of opened) section.open = true;
  });
  addEventListener("afterprint", () => {
    delete document.documentElement.dataset.paper;
    for (const section of opened.splice(0)) section.open = false;
  });
}
