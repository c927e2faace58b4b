// Which strips a person has had before their eyes. Only those can be vouched for.
import { isNarrow, state, update } from "../../store/state.js";
import { useEffect, useLayoutEffect, useRef, useState } from "../../vendor/hooks.js";
import { stripAddress, stripFrame } from "./strip.js";

/** Milliseconds in full view. So a key that is pressed twice does not vouch for the next tower. */
const GLANCE = 400;
const IN_VIEW = 0.95;

/** By address, on the sheet that is open. @type {Map<string, "shown" | "failed">} */
const strips = new Map();

export const forgetShown = () => strips.clear();

/** @param {StringView} string */
export function showingOf(string) {
  const each = string.strips.map((strip) => strips.get(stripAddress(strip)));
  if (each.includes("failed")) return "failed";
  return each.every((it) => it === "shown") ? "shown" : "not yet";
}

/** @param {{strip: Strip, children?: Child}} props */
export function WatchedStrip({ strip, children }) {
  const picture = useRef(/** @type {HTMLImageElement | null} */ (null));
  const [isLoaded, setLoaded] = useState(false);
  const [isInView, setInView] = useState(false);
  const source = stripAddress(strip);
  const isCovered = Boolean(state.dialog || state.conflict || (isNarrow() && !state.folded.list));
  /** @param {"shown" | "failed"} how */
  function settle(how) {
    strips.set(source, how);
    update();
  }

  useLayoutEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => setInView(entries[entries.length - 1].intersectionRatio >= IN_VIEW),
      { threshold: IN_VIEW },
    );
    if (picture.current) observer.observe(picture.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (!isLoaded || !isInView || isCovered) return;
    const timer = setInterval(() => {
      if (document.hidden) return;
      clearInterval(timer);
      settle("shown");
    }, GLANCE);
    return () => clearInterval(timer);
  }, [isLoaded, isInView, isCovered]);

  const attributes = {
    ref: picture,
    alt: `The string in ${strip.name}`,
    loading: "lazy",
    draggable: false,
    onLoad: () => setLoaded(true),
    onError: () => settle("failed"),
  };
  return stripFrame(strip, attributes, children);
}
