// The design explorer. It computes no rate: explorer.py has worked every one out.

function chart(xTitle, yTitle, xTicks, chosen, lines) {
  const [left, right, top, bottom] = [46, 330, 10, 170];
  const highest = Math.max(...lines.flatMap((line) => line.points.map(([, y]) => y)));
  const power = 10 ** Math.floor(Math.log10(highest / 5));
  const pitch = power * [1, 2, 5, 10].find((n) => 5 * n * power >= highest);
  const yTicks = Array.from({ length: Math.ceil(highest / pitch) + 1 }, (_, n) => n * pitch);
  const x = (value) => left + (right - left) * (value - xTicks[0]) / (xTicks.at(-1) - xTicks[0]);
  const y = (value) => bottom - (bottom - top) * value / yTicks.at(-1);
  const text = (words, at) => element("text", { "text-anchor": "middle", ...at }, String(words));

  return element("svg", { viewBox: "0 0 345 210", role: "img", "aria-label": `${yTitle} against ${xTitle}` },
    yTicks.flatMap((tick) => [
      element("line", { x1: left, x2: right, y1: y(tick), y2: y(tick), stroke: "#e4e4e4" }),
      text(+tick.toFixed(2), { x: left - 5, y: y(tick) + 4, "text-anchor": "end" })]),
    xTicks.map((tick) => text(tick, { x: x(tick), y: bottom + 16 })),
    text(xTitle, { x: (left + right) / 2, y: 204 }),
    text(yTitle, { transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)` }),
    element("line", { x1: x(chosen), x2: x(chosen), y1: top, y2: bottom, stroke: "#888" }),
    lines.map(({ points, colour, fits }) => element("path", {
      d: `M${points.map(([px, py]) => `${x(px)},${y(py)}`).join("L")}`,
      fill: "none", stroke: colour, "stroke-width": 2, "stroke-dasharray": fits ? "" : "2 4" })));
}

function draw({ chips, blocks, rounds, payloads, mostPorts, caps, start }) {
  const choice = (name, options, first) => {
    const input = element("select", { change: show, "aria-label": name }, options.map((option) => element("option", {}, String(option))));
    input.value = first;
    return { input, label: element("label", {}, name, input) };
  };
  const controls = {
    chip: choice("chip", Object.keys(chips), start.chip),
    blocks: choice("blocks", blocks, start.blocks),
    rounds: choice("rounds", rounds, start.rounds),
    payload: slider("payload", payloads[0], payloads.at(-1), payloads[1] - payloads[0], show),
    ports: slider("loop ports", 1, mostPorts, 1, show),
  };
  controls.payload.input.value = start.payload;
  controls.ports.input.value = start.ports;
  const screen = element("div");

  function show() {
    const value = (name) => controls[name].input.value;
    const [payload, ports] = [+value("payload"), +value("ports")];
    const chip = chips[value("chip")];
    const own = chip.designs[`${value("blocks")},${value("rounds")}`];
    const builds = [...own, ...chip.others];
    const rated = builds.filter((build) => payload in build.sizes);
    controls.payload.shown.textContent = `${payload} B`;
    controls.ports.shown.textContent = ports;

    const row = (build) => {
      const size = build.sizes[payload];
      const cells = size
        ? [size.passes, size.gbps[ports - 1].toFixed(2), size.us?.toFixed(1) ?? "-", caps[size.caps[ports - 1]]].map((words) => element("td", {}, String(words)))
        : element("td", { colspan: 4, class: "note" }, build.noRate);
      const swatch = element("b", { style: `color: ${build.colour}` }, build.fits ? "━ " : "┅ ");
      return element("tr", {}, element("td", {}, swatch, build.label), cells);
    };
    const timed = builds.map((build) => ({ ...build,
      points: Object.entries(build.sizes).filter(([, size]) => size.us).map(([bytes, size]) => [bytes, size.us]),
    })).filter((line) => line.points.length);

    screen.replaceChildren(
      element("h4", { "aria-live": "polite" }, `NET-SM4(${value("blocks")},${value("rounds")}) on ${value("chip")}`),
      own.length ? "" : element("p", { class: "refused" }, `This design is not ported to ${value("chip")}. These are: ${
        Object.keys(chip.designs).filter((name) => chip.designs[name].length).map((name) => `(${name})`).join(", ")}.`),
      ...own.map((build) => element("p", { class: build.fits ? "" : "refused" }, build.verdict)),
      element("div", { class: "scroll" }, element("table", {},
        element("tr", {}, ["", "passes", "Gbps", "µs", "limit"].map((name) => element("th", {}, name))),
        builds.map(row))),
      element("p", { class: "note" }, chip.note),
      element("div", { class: "row" },
        rated.length ? chart("Loop ports", "Gbps, modelled", [1, 10, 20, mostPorts], ports,
          rated.map((build) => ({ ...build, points: build.sizes[payload].gbps.map((gbps, n) => [n + 1, gbps]) }))) : [],
        timed.length ? chart("Payload (B)", "Latency (µs), modelled", payloads, payload, timed) : []),
      element("div", { class: "row" }, builds.filter((build) => build.fits).map((build) => element("table", {},
        element("tr", {}, element("th", { colspan: 3 }, `${build.name} (compiler)`)),
        Object.entries(build.resources).map(([unit, share]) => element("tr", {},
          element("td", {}, unit),
          element("td", {}, element("meter", { max: 100, value: share, "aria-label": unit })),
          element("td", {}, `${share.toFixed(2)}%`)))))),
    );
  }

  show();
  return [element("div", { class: "row" }, Object.values(controls).map((control) => control.label)), screen];
}
