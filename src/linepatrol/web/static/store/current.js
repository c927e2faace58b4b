// The screen and the row that the place names.
import { state } from "./state.js";

/** By name. main.js fills it. @type {Record<string, PageScreen>} */
export const screens = {};

export const currentScreen = () => screens[state.place.screen ?? ""] ?? screens.start;
export const currentId = () => (state.place.id === undefined ? null : Number(state.place.id));
