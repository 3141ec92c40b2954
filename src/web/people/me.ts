import { FIRST_OWNER_ID, type Person } from "../../core/people/people.ts";
import { type Rater, type Rating, raterIdOf } from "../../core/workspace/ratings.ts";
import { read } from "../api/queries.ts";
import { createStore } from "../ui/store.ts";

type Me = Pick<Person, "id" | "name" | "role">;

const FIRST_OWNER: Me = { id: FIRST_OWNER_ID, name: "The owner", role: "owner" };

/** Null until the server has said. It only chooses what is shown: the server checks every request itself. */
export const signedIn = createStore<{ me: Me; ownerName: string } | null>(null);

export const me = (): Me => signedIn.get()?.me ?? FIRST_OWNER;

export const isOwner = (): boolean => me().role === "owner";

export async function loadMe(signal: AbortSignal): Promise<void> {
  try {
    const person = await read("get_me", {}, signal);
    const seesOthers = person.id !== FIRST_OWNER_ID && person.role !== "rater";
    const [owner = FIRST_OWNER] = seesOthers ? (await read("list_people", {}, signal)).items : [];
    signedIn.set({ me: person, ownerName: owner.name });
  } catch {
    // The pages have their own ways to say that the server is away.
    if (!signal.aborted) signedIn.set({ me: FIRST_OWNER, ownerName: FIRST_OWNER.name });
  }
}

/** Where the API names nobody, it means the first owner. */
export const isMe = (person: Rater | undefined): boolean => raterIdOf({ rater: person }) === me().id;

export const nameOf = (person: Rater | undefined): string =>
  isMe(person) ? "You" : (person?.name ?? signedIn.get()?.ownerName ?? FIRST_OWNER.name);

export const myRating = (ratings: Rating[], output: string | null): Rating | undefined =>
  ratings.find((rating) => rating.output === output && isMe(rating.rater));
