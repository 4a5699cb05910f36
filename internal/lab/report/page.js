"use strict";

// A plot's file is made from the plot itself, so that the page holds it once.
for (const link of document.querySelectorAll("a[data-plot]")) {
  const svg = link.closest("figure").querySelector("svg");
  link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }));
  link.hidden = false;
}

// The nearest point answers, since a finger or a key cannot aim at one.
for (const map of document.querySelectorAll(".points")) {
  const svg = map.querySelector("svg"), tip = map.querySelector(".tip");
  const points = Array.from(svg.querySelectorAll("use"), use =>
    ({ x: use.x.baseVal.value, y: use.y.baseVal.value, lines: use.textContent.split("\n") }));
  const ring = svg.appendChild(document.createElementNS(svg.namespaceURI, "circle"));
  for (const [name, value] of Object.entries({ fill: "none", stroke: "#000", "stroke-width": 2 })) ring.setAttribute(name, value);
  map.classList.add("live");
  let shown;

  const show = point => {
    if (point === shown) return;
    shown = point;
    tip.hidden = !point;
    ring.setAttribute("r", point ? 8 : 0);
    if (!point) return;
    ring.setAttribute("cx", point.x);
    ring.setAttribute("cy", point.y);
    const heading = document.createElement("small"), text = document.createElement("bdi");
    [heading.textContent, text.textContent] = point.lines;
    tip.replaceChildren(heading, text);
    const scale = svg.clientWidth / svg.viewBox.baseVal.width, x = point.x * scale, y = point.y * scale;
    tip.style.left = Math.max(0, Math.min(x - tip.offsetWidth / 2, map.clientWidth - tip.offsetWidth)) + "px";
    tip.style.top = (y > tip.offsetHeight + 14 ? y - tip.offsetHeight - 14 : y + 14) + "px";
  };
  const nearest = (distance, limit = Infinity) => {
    let best;
    for (const point of points) {
      const d = distance(point);
      if (d < limit) [best, limit] = [point, d];
    }
    return best;
  };
  const aim = event => {
    const toPlot = svg.getScreenCTM().inverse(), at = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPlot);
    show(nearest(p => Math.hypot(p.x - at.x, p.y - at.y), 24 * toPlot.a));
  };
  map.addEventListener("pointermove", aim);
  map.addEventListener("pointerdown", aim);
  map.addEventListener("pointerleave", event => event.pointerType === "touch" || show());
  map.addEventListener("blur", () => show());
  map.addEventListener("keydown", event => {
    const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (event.key === "Escape") show();
    if (!way && event.key !== "Enter") return;
    event.preventDefault();
    if (!way || !shown) return show(points.at((points.indexOf(shown) + (shown && event.shiftKey ? -1 : 1)) % points.length));
    show(nearest(p => {
      const dx = p.x - shown.x, dy = p.y - shown.y, along = dx * way[0] + dy * way[1];
      return along > 0 ? along + 2 * Math.abs(dx * way[1] + dy * way[0]) : Infinity;
    }) ?? shown);
  });
}
