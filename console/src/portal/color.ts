type Rgb = number[];

const WHITE = [255, 255, 255];
const BLACK = [0, 0, 0];

// The least favourable backgrounds that accented text lies on, in each theme.
const LIGHT_PAGE = [243, 244, 247];
const DARK_PAGE = [29, 33, 42];

// The contrast that WCAG 2 asks of text.
const READABLE = 4.5;

function luminance(color: Rgb): number {
  const linear = (part: number) =>
    part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4;
  const [red = 0, green = 0, blue = 0] = color.map((part) => linear(part / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function contrast(one: Rgb, other: Rgb): number {
  const ratio = (luminance(one) + 0.05) / (luminance(other) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

/** `color`, moved towards `limit` until it can be read on `background`. */
function readableOn(background: Rgb, color: Rgb, limit: Rgb): string {
  while (contrast(color, background) < READABLE) {
    color = color.map((part, i) => 0.95 * part + 0.05 * (limit[i] ?? 0));
  }
  return `rgb(${color.map(Math.round).join(" ")})`;
}

/** Makes `#rrggbb` the accent. Buttons get it exactly, and text a shade of it that can be read. */
export function setAccent(hex: string): void {
  const color = hex.match(/[\da-f]{2}/gi)?.map((part) => parseInt(part, 16));
  if (color?.length !== 3) return;
  const shades = [readableOn(LIGHT_PAGE, color, BLACK), readableOn(DARK_PAGE, color, WHITE)];
  const { style } = document.documentElement;
  style.setProperty("--solid", hex);
  style.setProperty("--on-solid", contrast(color, WHITE) < READABLE ? "#000" : "#fff");
  style.setProperty("--accent", `light-dark(${shades.join(", ")})`);
  style.setProperty("--accent-soft", "color-mix(in srgb, var(--accent) 12%, var(--surface))");
}
