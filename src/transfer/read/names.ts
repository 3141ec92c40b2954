/** Column names match regardless of case, outer spaces, and whether words are joined by spaces, `_` or `-`. */
export const fold = (name: string): string =>
  name
    .normalize("NFKC")
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, "_");

/** As `fold`, and camel case is parted too: `expectedOutput` is `expected_output`. */
export const snakeCase = (name: string): string => fold(name.replace(/(\p{Ll})(\p{Lu})/gu, "$1_$2"));

export const findColumn = (columns: string[], name: string): string | undefined =>
  columns.find((column) => column === name) ??
  columns.find((column) => fold(column) === fold(name)) ??
  columns.find((column) => snakeCase(column) === snakeCase(name));

/** The column that has the earliest of these names. */
export function firstNamed(columns: string[], names: string[]): string | null {
  const forms = columns.map((column) => [fold(column), snakeCase(column)]);
  const at = names.map((name) => forms.findIndex((form) => form.includes(name))).find((index) => index >= 0);
  return columns[at ?? -1] ?? null;
}

export const isChoiceName = (column: string): boolean => /^[a-j]$|^(option|choice)_?[a-j\d]$/.test(fold(column));

const names = (list: string): string[] => list.split(/\s+/);

/** What people call the columns of each role, the likeliest first. */
export const USUAL_NAMES = {
  input: names(`input inputs messages question text prompt query instruction context passage document article body
    subject message sentence content utterance review ticket premise hypothesis problem choices options user_input history
    request ctx endings`),
  expected: names(`expected expected_output expected_answer expected_response ideal target ground_truth gold gold_label
    reference reference_answer best_answer correct_answer answer answers ground_truths references answer_key
    accepted_answers golden_answers label completion category class intent`),
  chat: names("messages conversations conversation"),
  choices: names("choices options endings"),
  rowId: names("id uuid item_id example_id question_id row_id"),
  output: names(`output actual_output actual model_output model_response model_answer response reply prediction
    generated`),
  tags: names("tags tag"),
  split: names("split partition set"),
  rating: names("rating human_rating my_rating user_rating human_score human_verdict my_verdict stars thumbs"),
  rater: names(`rater rater_id rater_name rated_by annotator annotator_id annotator_name reviewer reviewer_id
    reviewer_name labeler labeller labeler_id worker_id workerid`),
  /** A rater's reason, in a file with a row for each rater. */
  note: names("note notes comment comments reason"),
  /** A rating only where its cells are ratings: it is as often free text. */
  feedback: names("feedback user_feedback"),
  /** The right answer, unless someone has rated it. */
  answer: names("completion answer"),
  identifier: names("id uuid index idx nr nr. no. # row row_id unnamed:_0 created_at timestamp ts"),
};

const ALL = new Set(Object.values({ ...USUAL_NAMES, note: [], chat: [], rowId: [] }).flat());

export const isUsualName = (name: string): boolean => ALL.has(fold(name)) || ALL.has(snakeCase(name));
