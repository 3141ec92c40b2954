const MOST_LABELS = 2000;
const LONGEST_LABEL = 100;

const RESPELLED =
  "The expected output is an earlier row's in another case or width, or with a period. An exact check tells them apart.";
const REDATED =
  "The expected output is a date in another form than an earlier row's. Checks compare dates as text, so write them all in one form.";

const MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?";
const DATE_FORMS = [
  /^\d{4}-\d\d?-\d\d?$/,
  /^\d{4}\/\d\d?\/\d\d?$/,
  /^\d\d?\/\d\d?\/(\d\d){1,2}$/,
  /^\d\d?\.\d\d?\.(\d\d){1,2}$/,
  /^\d\d?-\d\d?-\d{4}$/,
  new RegExp(`^${MONTH} \\d\\d?(st|nd|rd|th)?,? \\d{4}$`, "i"),
  new RegExp(`^\\d\\d?(st|nd|rd|th)?[ -]${MONTH}[ -](\\d\\d){1,2}$`, "i"),
];

/** Gives a warning for each expected output in turn that is spelled otherwise than an earlier one. */
export function createLabelWatch(): (expected: string | null) => string | undefined {
  const spellings = new Map<string, string>();
  let firstDateForm: RegExp | undefined;
  return (expected) => {
    if (expected === null || expected.length > LONGEST_LABEL) return undefined;
    const label = expected.trim().normalize();
    const dateForm = DATE_FORMS.find((form) => form.test(label));
    firstDateForm ??= dateForm;
    if (dateForm && dateForm !== firstDateForm) return REDATED;
    const key = label.normalize("NFKC").toLowerCase().replace(/\.$/, "");
    if (!spellings.has(key) && spellings.size < MOST_LABELS) spellings.set(key, label);
    return (spellings.get(key) ?? label) === label ? undefined : RESPELLED;
  };
}
