// Lengths and areas as people read and type them, in "metric" or "imperial" units, as in plan/units.py.

const INCH_M = 0.0254;
export const FOOT_M = 12 * INCH_M;
const WIDE_RANGE_M = 0.1; // a figure that is less sure than this is rounded more coarsely
const SMALL_M = 0.25; // unless it is less than this, and would lose too much
const SAME_M = 1e-4; // the plan's lengths are rounded to this
const STEPS_M = { metric: { fine: 0.01, coarse: 0.1 }, imperial: { fine: INCH_M, coarse: 3 * INCH_M } };
const UNIT_NAMES = [
  [/^(m|met(re|er)s?)$/, 1],
  [/^cm$/, 0.01],
  [/^mm$/, 0.001],
  [/^(['′’]|ft|feet|foot)$/, FOOT_M],
  [/^(["″”]|''|’’|in|inch(es)?)$/, INCH_M],
];

/** Turns lengths of the world into text, at the state's scale and in its units. */
export class Figures {
  /** `scaleInterval` is the least and the most that any length may have to be multiplied by, or null. */
  constructor({ scale, units, measurement }, scaleInterval) {
    Object.assign(this, { scale, units, measurement, scaleInterval });
  }

  /**
   * {value, range}, with no more digits than the interval bears out, and the range rounded outward.
   * A length with no interval of its own is as unsure as the scale.
   */
  length(length, interval = this.scaleInterval?.map((factor) => factor * length)) {
    const exact = lengthText(length * this.scale, this.units);
    if (this.measurement && Math.abs(length - this.measurement) < SAME_M) return { value: exact, range: "as measured" };
    if (!interval) return { value: exact, range: "" };
    const [valueM, lowM, highM] = [length, ...interval].map((own) => own * this.scale);
    const { fine, coarse } = STEPS_M[this.units];
    const stepM = highM - lowM >= WIDE_RANGE_M && valueM >= SMALL_M ? coarse : fine;
    const text = (metres, round) => lengthText(round(+(metres / stepM).toFixed(6)) * stepM, this.units, stepM);
    const [low, high] = [text(lowM, Math.floor), text(highM, Math.ceil)];
    const range = this.units === "metric" ? `${low.replace(/\sm$/, "")}–${high}` : `${low} to ${high}`;
    return { value: text(valueM, Math.round), range };
  }

  /** The same on one line: "1.5 m (1.1–2.1 m)". */
  sentence(length, interval) {
    const { value, range } = this.length(length, interval);
    return range ? `${value} (${range})` : value;
  }

  area(area) {
    const interval = this.scaleInterval?.map((factor) => factor ** 2 * area);
    const [unitM2, unit, digits] = this.units === "metric" ? [1, "m²", 1] : [FOOT_M ** 2, "ft²", 0];
    const text = (own) => ((own * this.scale ** 2) / unitM2).toFixed(digits);
    return {
      value: `${text(area)}\u00a0${unit}`,
      range: interval ? `${interval.map(text).join("–")}\u00a0${unit}` : "",
    };
  }
}

export function lengthText(metres, units, stepM = STEPS_M.metric.fine) {
  if (units === "metric") return `${metres.toFixed(stepM === STEPS_M.metric.coarse ? 1 : 2)}\u00a0m`;
  const inches = Math.round(metres / INCH_M);
  return inches < 12 ? `${inches}"` : `${Math.floor(inches / 12)}'-${inches % 12}"`;
}

/** Metres from "1.8", "1,8 m", "180 cm" or "5' 11 1/2"", else NaN. A bare number is in metres, or else in inches. */
export function parseLength(text, units) {
  const term = /\s*(\d+\/\d+|\d+[\s-]+\d+\/\d+|\d+[.,]?\d*|[.,]\d+)\s*([^\d\s.,-]*)\.?(?:\s*-(?=\s*\d))?/gy;
  const typed = text.trim().toLowerCase();
  const terms = [...typed.matchAll(term)];
  if (!terms.length || terms.length > 2 || terms.map(([whole]) => whole).join("") !== typed) return NaN;
  const unitOf = (name) => UNIT_NAMES.find(([pattern]) => pattern.test(name))?.[1] ?? NaN;
  const [first, second] = terms.map(([, number, name]) => ({ number: parseNumber(number), name }));
  if (!second) return first.number * (first.name ? unitOf(first.name) : units === "metric" ? 1 : INCH_M);
  // Only feet and inches, or metres and centimetres, go together: "5 ft 11", "1 m 80".
  const smallM = { [FOOT_M]: INCH_M, 1: 0.01 }[unitOf(first.name)];
  if (!smallM || (second.name && unitOf(second.name) !== smallM)) return NaN;
  return first.number * unitOf(first.name) + second.number * smallM;
}

function parseNumber(text) {
  if (/,\d{3}/.test(text)) return NaN; // "1,800" could be either
  const [, whole = 0, above, below] = text.match(/^(?:(\d+)[\s-]+)?(\d+)\/(\d+)$/) ?? [];
  return above ? +whole + above / below : +text.replace(",", ".");
}
