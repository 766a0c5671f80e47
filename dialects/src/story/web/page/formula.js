// Formulas, with exact decimals as in `vnmodel/number.rs`.

/** Why a story cannot go on. Its message is the key of the words that say so. */
export class Fault extends Error {}

const QUOTIENT_PLACES = 12;

/** @param {string} text @returns {{digits: bigint, places: number}} */
function parseNumber(text) {
  const [whole, fraction = ""] = text.split(".");
  return { digits: BigInt(whole + fraction), places: fraction.length };
}

/** @param {bigint} number */
const magnitude = (number) => (number < 0n ? -number : number);

/** @param {bigint} digits @param {number} places */
function numberText(digits, places) {
  const all = String(magnitude(digits)).padStart(places + 1, "0");
  const point = all.length - places;
  const fraction = all.slice(point).replace(/0+$/, "");
  return (digits < 0n ? "-" : "") + all.slice(0, point) + (fraction && `.${fraction}`);
}

/** Rounded half to even. @param {bigint} dividend @param {bigint} divisor */
function quotient(dividend, divisor) {
  if (divisor === 0n) throw new Fault("division");
  const scaled = magnitude(dividend) * 10n ** BigInt(QUOTIENT_PLACES);
  const below = scaled / magnitude(divisor);
  const excess = 2n * (scaled % magnitude(divisor)) - magnitude(divisor);
  const rounded = excess > 0n || (excess === 0n && below % 2n === 1n) ? below + 1n : below;
  return numberText(dividend < 0n === divisor < 0n ? rounded : -rounded, QUOTIENT_PLACES);
}

/** @param {string} operator @param {string} left @param {string} right @returns {Datum} */
function onNumbers(operator, left, right) {
  const numbers = [left, right].map(parseNumber);
  const places = Math.max(...numbers.map((number) => number.places));
  const [a, b] = numbers.map((number) => number.digits * 10n ** BigInt(places - number.places));
  switch (operator) {
    case "add":
      return { number: numberText(a + b, places) };
    case "subtract":
      return { number: numberText(a - b, places) };
    case "multiply":
      return { number: numberText(a * b, 2 * places) };
    case "divide":
      return { number: quotient(a, b) };
    case "less":
      return { truth: a < b };
    case "at_most":
      return { truth: a <= b };
    case "greater":
      return { truth: a > b };
    default:
      return { truth: a >= b };
  }
}

/** @param {Datum} datum */
export const shown = (datum) => String(Object.values(datum)[0]);

/** @param {Datum} datum */
export const kindOf = (datum) => Object.keys(datum)[0];

/** @param {Datum} datum */
export const isTrue = (datum) => "truth" in datum && datum.truth;

/** @param {Story} story @param {Formula} formula @param {Datum[]} values @returns {Datum} */
export function evaluate(story, formula, values) {
  if ("constant" in formula) return formula.constant;
  if ("variable" in formula) return values[formula.variable];
  if ("not" in formula) return { truth: !isTrue(evaluate(story, formula.not, values)) };
  const [operator, left, right] = formula.binary;
  const lhs = evaluate(story, left, values);
  const isLogic = operator === "and" || operator === "or";
  if (isLogic && isTrue(lhs) === (operator === "or")) return lhs;
  const rhs = evaluate(story, right, values);
  if (isLogic) return rhs;
  if (operator === "equal") return { truth: shown(lhs) === shown(rhs) };
  if (operator === "unequal") return { truth: shown(lhs) !== shown(rhs) };
  if ("text" in lhs) return { text: lhs.text + shown(rhs) };
  const result = onNumbers(operator, shown(lhs), shown(rhs));
  if (shown(result).length > story.limits.number) throw new Fault("too_long");
  return result;
}

/**
 * The value that the player means, unless the answer is of another kind.
 * @param {Story} story @param {string} typed @param {Datum} old @returns {Datum | undefined}
 */
export function typedValue(story, typed, old) {
  const spaced = [...typed]
    .slice(0, story.limits.text)
    .join("")
    .replace(/\p{Cc}/gu, " ");
  const answer = spaced.replace(/^[ \u00a0\u3000]+|[ \u00a0\u3000]+$/g, "");
  const narrow = answer.replace(/[\uff01-\uff5e]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - 0xfee0));
  if (!answer) return old;
  if ("text" in old) return { text: answer };
  if ("truth" in old) {
    if (/^(true|yes|y|真|是)$/i.test(narrow)) return { truth: true };
    return /^(false|no|n|假|否)$/i.test(narrow) ? { truth: false } : undefined;
  }
  if (narrow.length >= story.limits.number || !/^[+-]?(\d+\.?\d*|\.\d+)$/.test(narrow)) return undefined;
  const { digits, places } = parseNumber(narrow);
  return { number: numberText(digits, places) };
}
