/** Column names match regardless of case, outer spaces, and whether words are joined by spaces, `_` or `-`. */
export const fold = (name: string): string =>
  name
    .normalize("NFKC")
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, "_");

export const findColumn = (columns: string[], name: string): string | undefined =>
  columns.find((column) => column === name) ?? columns.find((column) => fold(column) === fold(name));

const names = (list: string): string[] => list.split(/\s+/);

/** What people call the columns of each role, the likeliest first. */
export const USUAL_NAMES = {
  input: names(`input inputs messages question text prompt query instruction context passage document article body
    subject message sentence content utterance review ticket premise hypothesis problem choices options user_input history
    request`),
  expected: names(`expected expected_output expected_answer expected_response ideal target ground_truth gold gold_label
    reference reference_answer best_answer correct_answer answer label completion category class intent`),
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

const ALL = new Set(Object.values({ ...USUAL_NAMES, note: [] }).flat());

export const isUsualName = (name: string): boolean => ALL.has(fold(name));
