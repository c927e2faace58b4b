// A sighting's heat map and point clouds.
import { get } from "./api.js";
import { $, counted, h, popUp } from "./dom.js";

export async function explain(finding, spot) {
  const title = `Finding ${finding.id}: ${finding.label}`, waiting = h("p.soft", "Making the heat map takes a few seconds.");
  popUp(title, waiting, h("progress"));
  const made = await get(`spots/${spot}/explanation`).catch((error) => ({ error }));
  if (!waiting.isConnected || !$("dialog").open) return;
  if (made.error) return popUp(title, h("p", made.error.message));
  const names = { raw: "Raw", sor: "Statistical outliers removed", ror: "Radius outliers removed" };
  const figures = h("div.pairs",
    h("figure", made.heat && h("img", { src: made.heat, alt: "Heat map" }), h("figcaption", made.remark)),
    Object.entries(made.counts).map(([kind, count]) => {
      const canvas = h("canvas", { width: 480, height: 360, tabIndex: 0, role: "img", ariaLabel: `${names[kind]} point cloud` });
      canvas.dataset.kind = kind;
      return h("figure", canvas, h("figcaption", `${names[kind]}: ${counted(count, "point")}`));
    }));
  popUp(title, h("p.soft", "In the point clouds, height is brightness, not depth. Drag one to turn it."), figures);
  showClouds(figures, made.cloud, made.palette);
}
