/** How many items a review queue draws. */
export const FEWEST_REVIEWED = 2;
export const USUAL_REVIEWED = 50;
export const MOST_REVIEWED = 1000;
