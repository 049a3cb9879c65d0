// Light or dark: the system's choice, until the button is pressed.

import { icon } from "./dom.js";

const { dataset } = document.documentElement;
const toggle = document.getElementById("theme");

if (localStorage.theme) dataset.theme = localStorage.theme;
toggle.append(icon("theme"));
toggle.addEventListener("click", () => {
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = localStorage.theme = isDark ? "light" : "dark";
});
