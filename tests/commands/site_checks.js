// Questions about a page as it is drawn, for test_site_pages.py.
({
  // Neighbouring cells whose text on one line is nearer than two ems, or than a third of one if a rule parts them.
  crowdedCells() {
    const lines = (cell) => {
      const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), range = new Range(), boxes = [];
      while (walker.nextNode()) {
        range.selectNode(walker.currentNode);
        if (walker.currentNode.data.trim()) boxes.push(...range.getClientRects());
      }
      return boxes;
    };
    const found = [];
    for (const row of document.querySelectorAll(":is(article, main) tr")) {
      const style = getComputedStyle(row.cells[0]);
      // On a phone, some rows are lines of text and no longer columns.
      if (style.display !== "table-cell") continue;
      const cells = [...row.cells].map(lines);
      const least = parseFloat(style.fontSize) * (parseFloat(style.borderRightWidth) ? 1 / 3 : 2);
      const touch = (a, b) => a.top < b.bottom - 2 && b.top < a.bottom - 2 && b.left - a.right < least;
      if (cells.slice(1).some((right, index) => cells[index].some((a) => right.some((b) => touch(a, b))))) {
        found.push(`columns run together: ${row.innerText.slice(0, 60)}`);
      }
    }
    return found.slice(0, 3);
  },

  // In a wide window, a table must show all of its columns without scrolling.
  clippedTables() {
    const wrappers = innerWidth > 1000 ? [...document.querySelectorAll(".table-wrapper")] : [];
    const clipped = wrappers.filter((it) => it.scrollWidth > it.clientWidth + 1);
    return clipped.map((it) => `${it.scrollWidth - it.clientWidth}px hidden: ${it.innerText.slice(0, 40)}`);
  },

  // Text whose contrast with what lies behind it is under WCAG AA's 4.5:1.
  faintText() {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = (layers) => {
      for (const colour of ["white", ...layers]) {
        canvas.fillStyle = colour;
        canvas.fillRect(0, 0, 1, 1);
      }
      const linear = (x) => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4);
      const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => linear(byte / 255));
      return 0.2126 * r + 0.7152 * g + 0.0722 * b;
    };
    const found = new Set(), seen = new Set();
    for (const element of document.body.querySelectorAll("*")) {
      const hasText = [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
      if (!hasText || !element.checkVisibility({ visibilityProperty: true })) continue;
      // Transparent text shows only under the pointer.
      if (getComputedStyle(element).color === "rgba(0, 0, 0, 0)") continue;
      const behind = [];
      for (let at = element; at; at = at.parentElement) behind.unshift(getComputedStyle(at).backgroundColor);
      const layers = [...behind, getComputedStyle(element).color];
      if (seen.has(String(layers))) continue;
      seen.add(String(layers));
      const ends = [behind, layers].map((it) => luminance(it) + 0.05);
      const ratio = Math.max(...ends) / Math.min(...ends);
      if (ratio < 4.5) found.add(`contrast ${ratio.toFixed(2)}: ${element.cloneNode().outerHTML}`);
    }
    return [...found];
  },
})
