// Sphinx marks the words of a search wherever they stand, and throws on text in SVG that is never drawn,
// such as the title "Expand" of one of the theme's icons.
document.addEventListener("DOMContentLoaded", () => {
  for (const element of document.querySelectorAll("svg :is(title, desc, style), script, style")) {
    element.classList.add("nohighlight");
  }
});
