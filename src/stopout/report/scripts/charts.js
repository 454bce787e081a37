// Draws charts with uPlot. A figure is { x, y, series }, and may have a height in pixels:
//   x       { label, format, values, range }, and y the same without values. A format is a key of FORMATS.
//   series  each { label, colour, style, values, low, high }. The colour names a CSS variable, the style is a key of
//           STYLES, and low and high bound an interval. Bars cover the earlier ones, and a null breaks a line.
const showChart = (() => {
  const HEIGHT = 270;
  const PAPER_WIDTH = 680; // fits within the margins of A4 and of Letter
  const FORMATS = { day: spokenDay, whole, percent, tenths: (value) => `${+value.toFixed(1)}`, decimal: (value) => value.toFixed(3) };
  const STYLES = {
    line: () => ({ width: 2 }),
    dashed: () => ({ width: 1.5, dash: [5, 4] }),
    guide: () => ({ width: 1, dash: [5, 4], points: { show: false } }),
    bars: (fill) => ({ width: 0, fill, paths: uPlot.paths.bars({ size: [0.8, 60] }), points: { show: false } }),
  };
  // A function, which uPlot calls at every drawing, so that a redrawn chart follows the page's colours.
  const colour = (name) => () => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  const charts = new Map();

  // Ticks fall on whole weeks before the last day, as the lists do.
  function weekTicks(chart, _axis, least, _most, step) {
    const last = chart.data[0].at(-1);
    return Array.from({ length: Math.floor((last - least) / step) + 1 }, (_, at) => last - at * step).reverse();
  }

  function axis({ label, format }, more) {
    const font = `12px ${getComputedStyle(document.body).fontFamily}`;
    const line = { stroke: colour("line"), width: 1 };
    const ticks = {
      day: { splits: weekTicks, incrs: Array.from({ length: 12 }, (_, at) => WEEK * 2 ** at), space: 85 },
      whole: { incrs: Array.from({ length: 9 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat() },
    };
    const values = (_, splits) => splits.map(FORMATS[format]);
    const look = { font, labelFont: font, labelSize: 18, stroke: colour("muted"), grid: line, ticks: line };
    return { label, values, ...look, ...ticks[format], ...more };
  }

  function seriesOptions({ label, colour: name, style, low, high }, format) {
    const interval = (at) => (low?.[at] == null ? "" : ` (${format(low[at])} to ${format(high[at])})`);
    const value = (_, y, _series, at) => (y == null ? "–" : format(y) + interval(at));
    const stroke = colour(name);
    return { label, value, stroke, points: { size: 6, fill: stroke, space: 8 }, ...STYLES[style](stroke) };
  }

  function drawIntervals(chart, { colour: name, low, high }) {
    const { ctx } = chart;
    ctx.save();
    Object.assign(ctx, { fillStyle: colour(name)(), globalAlpha: 0.25 });
    ctx.clip(new Path2D(`M0 ${chart.bbox.top}h${ctx.canvas.width}v${chart.bbox.height}H0z`));
    low?.forEach((bottom, at) => {
      if (bottom === null) return;
      const [from, to] = [bottom, high[at]].map((y) => chart.valToPos(y, "y", true));
      ctx.fillRect(chart.valToPos(chart.data[0][at], "x", true) - 2 * uPlot.pxRatio, to, 4 * uPlot.pxRatio, from - to);
    });
    ctx.restore();
  }

  // A chart in a hidden part of the page gets its width when that is shown.
  const resizer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const chart = charts.get(target);
      chart.setSize({ width: target.clientWidth, height: chart.height });
    }
  });

  // A canvas keeps its colours and size until it is drawn again. Printing does not wait, and `batch` draws at once.
  function redraw(width) {
    for (const [element, chart] of charts) {
      chart.batch(() => chart.setSize({ width: width ?? element.clientWidth, height: chart.height }));
    }
  }
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => "paper" in document.documentElement.dataset || redraw());
  addEventListener("beforeprint", () => redraw(PAPER_WIDTH));
  addEventListener("afterprint", () => redraw());

  return (element, { x, y, series, height = HEIGHT }) => {
    const marker = (_, number) => number && `var(--${series[number - 1].colour})`;
    const options = {
      width: element.clientWidth,
      height,
      padding: [10, 44, 0, 0], // room on the right for half of a date
      legend: { markers: { stroke: marker, fill: (chart, number) => (series[number - 1]?.style === "bars" ? marker(chart, number) : null) } },
      cursor: { y: false, drag: { x: false } },
      scales: {
        x: { time: false, range: x.range ?? [x.values[0] - WEEK / 2, x.values.at(-1) + WEEK / 2] },
        y: { range: y.range ?? ((_, _least, most) => [0, Math.max(1, most * 1.05)]) },
      },
      axes: [axis(x, { grid: { show: false }, size: 32 }), axis(y, { size: 60 })],
      series: [
        { label: x.label, value: (_, value) => (value == null ? "–" : FORMATS[x.format](value)) },
        ...series.map((each) => seriesOptions(each, FORMATS[y.format])),
      ],
      hooks: { drawSeries: [(chart, number) => drawIntervals(chart, series[number - 1])] },
    };
    charts.get(element)?.destroy();
    charts.set(element, new uPlot(options, [x.values, ...series.map((each) => each.values)], element));
    resizer.observe(element);
  };
})();

for (const figure of document.querySelectorAll(".chart > script")) {
  showChart(figure.parentElement, JSON.parse(figure.textContent));
}
