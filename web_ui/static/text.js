// Words, amounts and times in the reader's language, and elements that keep text as text.

export const settings = JSON.parse(document.getElementById("settings").textContent);

/** Translates, and fills in each %(name)s. */
export function t(english, values = {}) {
  const known = Object.hasOwn(settings.messages, english) && settings.messages[english];
  return (known || english).replace(/%\((\w+)\)s/g, (_, name) => values[name]);
}

const shapes = Object.entries(settings.shapes).map(([english, shape]) => [english, new RegExp(`^${shape}$`)]);

/** A message of the engine's, the pit's or a reader's, which comes with its blanks filled in. */
export function translated(text) {
  for (const [english, shape] of shapes) {
    const found = shape.exec(text);
    if (found) return t(english, found.groups);
  }
  return Object.hasOwn(settings.messages, text) ? settings.messages[text] : text;
}

function numberFormat(options) {
  const format = (digits) =>
    new Intl.NumberFormat(settings.locale, {
      ...options,
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
    });
  const [whole, exact] = [format(0), format(2)];
  // Amounts come as strings and stay so: Intl formats a decimal string without rounding it.
  return (text) => (text === null ? "?" : (/\.(?!00$)/.test(text) ? exact : whole).format(text));
}

const currency = { style: "currency", currency: settings.currency };

/** "12.50" as 12.50 or 12,50; "25.00" as 25; and an unknown amount as "?", never 0. */
export const amount = numberFormat({});
export const money = numberFormat(currency);
export const signedMoney = numberFormat({ ...currency, signDisplay: "exceptZero" });

const clock = new Intl.DateTimeFormat(settings.locale, {
  timeStyle: "medium",
  hourCycle: "h23",
  timeZone: settings.timezone ?? undefined,
});

export const clockTime = (ms) => clock.format(ms);

/** Makes an element. A child that is a string is always text; null and false are left out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}
