// Draws Plotly figures as they come into view. The style sheet colours their text and grids.
(() => {
  const MARKUP_KEYS = new Set(["hovertemplate", "texttemplate"]);
  const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "<br>" };
  const waiting = new Map();

  // Plotly reads some HTML in every label, links included.
  function asTyped(value) {
    if (typeof value === "string") return value.replace(/[&<>\n]/g, (letter) => ENTITIES[letter]);
    if (Array.isArray(value)) return value.map(asTyped);
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, MARKUP_KEYS.has(k) ? v : asTyped(v)]));
  }

  function theme() {
    const axis = {
      automargin: true,
      fixedrange: true,
      exponentformat: "none",
      title: { standoff: 10 },
    };
    return {
      font: { family: getComputedStyle(document.body).fontFamily, size: 12 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      margin: { t: 10, r: 16, b: 30, l: 40 },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
      hoverlabel: { namelength: -1, bgcolor: "white", font: { color: "black" } },
      xaxis: { ...axis, showgrid: false },
      yaxis: axis,
    };
  }

  function draw(element) {
    const figure = asTyped(waiting.get(element));
    waiting.delete(element);
    observer.unobserve(element);
    const layout = { ...figure.layout, template: { layout: theme() } };
    Plotly.react(element, figure.data, layout, { displayModeBar: false, responsive: true, typesetMath: false });
  }

  const observer = new IntersectionObserver((entries) => {
    // The timeout lets the browser paint what it has first.
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) setTimeout(() => waiting.has(target) && draw(target));
    }
  });

  for (const { parentElement: element, textContent } of document.querySelectorAll(".chart > script")) {
    const figure = JSON.parse(textContent);
    // The height is set now so that the page does not jump when the chart is drawn.
    element.style.height = `${figure.layout?.height ?? 300}px`;
    waiting.set(element, figure);
    observer.observe(element);
  }

  // A browser lays out its printed page without running scripts, so each chart scales as a picture does.
  addEventListener("beforeprint", () => {
    [...waiting.keys()].filter((element) => element.offsetParent).forEach(draw);
    for (const picture of document.querySelectorAll(".chart .main-svg")) {
      picture.setAttribute("viewBox", `0 0 ${picture.getAttribute("width")} ${picture.getAttribute("height")}`);
    }
  });
  addEventListener("afterprint", () => {
    for (const picture of document.querySelectorAll(".chart .main-svg")) picture.removeAttribute("viewBox");
  });
})();
