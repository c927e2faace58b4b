// A finding's disc in the photos that have no box of it.
import { button } from "../../parts/controls.js";
import { el } from "../../parts/dom.js";
import { aroundDisc } from "../../parts/pictures.js";
import { counted, hiddenAs } from "../../parts/words.js";
import { sight } from "../../stage/viewer.js";
import { contextOf, contextStamp, fetchContext } from "../../store/contexts.js";
import { go } from "../../store/place.js";
import { state } from "../../store/state.js";
import { useEffect, useState } from "../../vendor/hooks.js";
import { subjectOf } from "./deciding.js";

/** Milliseconds on a finding before anything more is fetched for it, so that the next is quick. */
const LINGER = 200;

/**
 * Draws nothing. It fetches the context of the finding on show while nothing is waited for.
 * @param {{finding: FindingView}} props
 */
export function ContextFetcher({ finding }) {
  const isIdle = !state.waiting && sight(subjectOf(finding)) !== "loading";
  useEffect(() => {
    if (!isIdle) return;
    // The finding itself reports a server that does not answer.
    const timer = setTimeout(() => fetchContext(finding).catch(() => {}), LINGER);
    return () => clearTimeout(timer);
  }, [contextStamp(finding), isIdle]);
  return null;
}

/** Each picture is of another photo, so they are fetched one by one. @param {{id: number}} props */
export function OtherViews({ id }) {
  const [settled, setSettled] = useState(0);
  const views = contextOf(id)?.other_views;
  /** @param {DiscView} view @param {number} i */
  function picture(view, i) {
    const next = () => setSettled((count) => Math.max(count, i + 1));
    const words = view.state === "shown" ? "not reported" : hiddenAs(view.state);
    const act = () => go({ screen: "photos", kind: "all", id: `${view.photo}` });
    const source = { src: aroundDisc(view.photo, view.box, 240), onLoad: next, onError: next };
    return el(
      "figure",
      { key: view.photo },
      button(
        { title: `Open ${view.name}`, act },
        "picture",
        i <= settled ? el("img.close-up", { ...source, alt: "" }) : "",
      ),
      el(
        "figcaption.clip",
        { title: words, "data-state": view.state !== "shown" && "partly seen" },
        words,
      ),
    );
  }
  const title = views?.length ? counted(views.length, "other view") : "other views";
  return [
    el("h3", `Its disc in ${title}`),
    el(
      "div.other-views",
      views?.map(picture),
      views?.length === 0 && el("small", "No other photo is known to show this place."),
    ),
  ];
}
