/** The word "simulated" is in the names so that it shows wherever they do. */
export const PRACTICE_ASSISTANT = "practice/simulated-assistant";
export const PRACTICE_CLASSIFIER = "practice/simulated-classifier";

export const isPractice = (model: string | null | undefined): boolean => model?.startsWith("practice/") ?? false;

export const EXAMPLE_PROJECT = "Offline example";
