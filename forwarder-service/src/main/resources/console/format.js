// Values as people read them. Times are in the browser's zone.

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" });
const DATE = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", year: "numeric" });
const NUMBER = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 4, maximumFractionDigits: 0, roundingPriority: "morePrecision" });

/** @param {string | number} time */
export function clock(time) {
  return CLOCK.format(new Date(time));
}

/** @param {string | number} time */
export function day(time) {
  const date = new Date(time);
  return (date.getFullYear() === new Date().getFullYear() ? DAY : DATE).format(date);
}

/** @param {string | number} time */
export function moment(time) {
  return new Date(time).toDateString() === new Date().toDateString() ? clock(time) : `${day(time)} ${clock(time)}`;
}

/** @param {number} value */
export function number(value) {
  return NUMBER.format(value);
}

/** @param {number} amount @param {string} noun */
export function count(amount, noun, plural = `${noun}s`) {
  return `${number(amount)} ${amount === 1 ? noun : plural}`;
}

/** A value of an event, with all its digits. @param {unknown} value */
export function exactly(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** A rule whose `per` is empty has one key, which has no name. @param {string} key */
export function keyName(key) {
  return key === "" ? "(all)" : key;
}
