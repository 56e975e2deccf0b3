// What axe leaves out: the contrast of borders, charts and focus rings (WCAG 1.4.11).
() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

  function luminance(colours) {
    for (const colour of colours) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = Array.from(canvas.getImageData(0, 0, 1, 1).data, (byte) => {
      const share = byte / 255;
      return share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4;
    });
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  }

  function backgrounds(element) {
    if (!element) return ["white"];
    return [...backgrounds(element.parentElement), getComputedStyle(element).backgroundColor];
  }

  const faults = new Set();
  function check(what, element, colour) {
    const behind = backgrounds(element.parentElement);
    const pair = [luminance(behind) + 0.05, luminance([...behind, colour]) + 0.05];
    if (Math.max(...pair) / Math.min(...pair) < 3) faults.add(`faint ${what}: ${element.cloneNode().outerHTML}`);
  }

  const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  for (const field of shown("input:not([type=checkbox], [type=radio], :disabled), select:enabled, textarea:enabled")) {
    check("border", field, getComputedStyle(field).borderTopColor);
  }
  for (const bar of shown("svg rect")) check("bar", bar, getComputedStyle(bar).fill);
  for (const control of shown("a[href], :is(button, input, select, textarea):enabled, summary")) {
    control.focus({ focusVisible: true, preventScroll: true });
    if (control !== document.activeElement) continue;
    const { outlineStyle, outlineColor } = getComputedStyle(control);
    check("focus ring", control, outlineStyle === "none" ? "transparent" : outlineColor);
  }
  document.activeElement.blur();
  if (document.documentElement.scrollWidth > innerWidth) faults.add("wider than the screen");
  return [...faults];
}
