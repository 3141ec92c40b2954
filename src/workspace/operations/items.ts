import { z } from "zod";
import { conflict, forbidden } from "../../core/errors.ts";
import { clip } from "../../core/format.ts";
import { Id } from "../../core/ids.ts";
import { JsonObject } from "../../core/json.ts";
import { ItemCheck } from "../../core/judges/checks/index.ts";
import { numberIn, pageFrom, pageOf, paging, toPage } from "../../core/paging.ts";
import { Split } from "../../core/schemas.ts";
import { AlsoAccepted, Item, ItemInput, MAX_GROUP_LENGTH, TagCount, Tags } from "../../core/workspace/items.ts";
import { Rating, raterIdOf, SETTLED_ID } from "../../core/workspace/ratings.ts";
import { inputGist } from "../../core/workspace/template.ts";
import { type Caller, personIdOf } from "../../operations/caller.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import type { Db } from "../../storage/store.ts";
import type { Workspace } from "../index.ts";
import { lock } from "../items/datasets.ts";
import { previewOf } from "../items/preview.ts";
import type { StoredItem } from "../items/rows.ts";
import { needsScan } from "../items/search.ts";
import { checkInputs, type ItemEdit } from "../items/write.ts";
import { ItemConditions, searchFor } from "./item-filter.ts";

const id = Id.describe("The item's id.");
const task_id = Id.describe("The task's id.");
const input = ItemInput.describe("A text, an object of columns, or chat turns.");
const fields = {
  expected: z.string().nullish().describe("The right answer; JSON text for a structured task."),
  also_accepted: AlsoAccepted.optional(),
  output: z.string().nullish().describe("What the user's own application answered."),
  checks: z.array(ItemCheck).max(100).optional().describe("Checks that apply to this item alone."),
  metadata: JsonObject.optional().describe("Kept with the item. A model sees only what a rubric names."),
  tags: Tags.optional().describe("Its tags."),
  group: z
    .string()
    .trim()
    .min(1)
    .max(MAX_GROUP_LENGTH)
    .nullish()
    .describe("Such as a customer or a document. A group's items share a split, and count once in a comparison."),
};

const NewItem = z.strictObject({
  input,
  ...fields,
  split: Split.optional().describe("By default chosen from the input. An agent's items never go to test."),
});

const ListedItem = Item.extend({
  clipped: z.boolean().describe("Whether a long text was cut short. `get_item` has it whole."),
  rated: z.boolean().describe("Whether a person has rated any output for it."),
  rating: Rating.pick({ id: true, values: true, scores: true })
    .nullable()
    .describe("A rating of its logged output: the settled one, or else yours, or else another's."),
}).meta({ id: "ListedItem" });

export function itemOperations({ tasks, datasets, items, ratings }: Workspace): Operations {
  async function listed(db: Db, found: StoredItem[], caller: Caller): Promise<Array<z.input<typeof ListedItem>>> {
    const all = await ratings.ofItems(db, found);
    return found.map((item) => {
      const own = all.filter(({ item_id }) => item_id === item.id);
      const ofLogged = own.filter(({ output }) => output === item.output);
      const by = (id: string): Rating | undefined => ofLogged.find((rating) => raterIdOf(rating) === id);
      return {
        ...previewOf(item),
        rated: own.length > 0,
        rating: by(SETTLED_ID) ?? by(personIdOf(caller)) ?? ofLogged[0] ?? null,
      };
    });
  }

  async function editable(db: Db, id: string, { input, confirmed }: ItemEdit, caller: Caller): Promise<StoredItem> {
    if (confirmed !== undefined && caller.actor.kind === "agent") {
      throw forbidden("Only a person can confirm an item. Leave out confirmed.");
    }
    const item = await items.get(db, id, caller);
    if (input !== undefined) await checkInputs(await tasks.get(db, item.task_id), [input]);
    return item;
  }

  return {
    list_items: defineOperation({
      route: "GET /api/items",
      summary: "List or search a task's items, in the order in which they came. Agents see train and val only.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ task_id, ...ItemConditions.shape, ...paging }),
      output: pageOf(ListedItem).extend({
        total: z.number().int().nullable().describe("How many match; null for a search that has more pages."),
      }),
      async run({ task_id, cursor, limit, ...conditions }, { db, caller, signal }) {
        await tasks.get(db, task_id);
        const filter = searchFor(task_id, conditions, caller);
        const found: StoredItem[] = [];
        for await (const page of items.search(db, filter, numberIn(cursor))) {
          found.push(...page);
          if (found.length > limit || signal.aborted) break;
        }
        const page = toPage(found, limit, ({ position }) => String(position));
        const scanned = cursor === undefined && page.next_cursor === null ? found.length : null;
        const total = needsScan(filter) ? scanned : await items.count(db, filter);
        return { ...page, items: await listed(db, page.items, caller), total };
      },
    }),

    get_item: defineOperation({
      route: "GET /api/items/{id}",
      summary: "Get a whole item, with its human ratings.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ id }),
      output: Item.extend({ ratings: z.array(Rating).describe("People's ratings of outputs for it.") }),
      async run({ id }, { db, caller }) {
        const item = await items.get(db, id, caller);
        return { ...item, ratings: await ratings.ofItems(db, [item]) };
      },
    }),

    add_items: defineOperation({
      route: "POST /api/items",
      summary: "Add items to a task. To bring in a file, import it instead.",
      role: "member",
      agent: "allow",
      effect: "staged",
      status: 201,
      input: z.object({ task_id, items: z.array(NewItem).min(1).max(1000).describe("The new items.") }),
      output: z.object({ items: z.array(Item.pick({ id: true, split: true })).describe("The new items, in order.") }),
      async run({ task_id, items: added }, { db, caller, commit }) {
        await checkInputs(
          await tasks.get(db, task_id),
          added.map(({ input }) => input),
        );
        return commit(async (tx) => ({ items: await items.add(tx, task_id, added, caller) }));
      },
    }),

    update_item: defineOperation({
      route: "PATCH /api/items/{id}",
      summary: "Change an item. Fields that are left out stay, and null removes an expected or logged output.",
      role: "member",
      agent: "approval",
      effect: "staged",
      input: z.object({
        id,
        input: input.optional(),
        ...fields,
        confirmed: z
          .boolean()
          .optional()
          .describe(
            "People only. By default an edit unconfirms it, and a person's answer to a synthetic item confirms it.",
          ),
        if_revision: z
          .number()
          .int()
          .optional()
          .describe("Refuse the change unless the item is still at this revision."),
      }),
      output: Item,
      alwaysAsk: async ({ id }, { db, caller }) => (await items.get(db, id, caller)).origin !== "agent",
      async propose({ id, if_revision: _, ...changes }, { db, caller }) {
        const item = await editable(db, id, changes, caller);
        const edits = Object.entries(changes).map(([field, value]) => `${field} to ${excerpt(JSON.stringify(value))}`);
        return {
          summary: `In the ${item.split} item "${excerpt(inputGist(item.input))}", set ${edits.join("; ") || "nothing"}.`,
          spend: null,
        };
      },
      async run({ id, if_revision, ...changes }, { db, caller, commit }) {
        const item = await editable(db, id, changes, caller);
        return commit(async (tx) => {
          await lock(tx, item.task_id);
          if (if_revision !== undefined && (await items.get(tx, id, caller)).revision !== if_revision) {
            throw conflict("The item has been edited since you read it. Look at it again.");
          }
          const isRelabelled = changes.expected !== undefined && changes.expected !== item.expected;
          const byPerson = item.synthetic && isRelabelled && caller.actor.kind === "person";
          return items.edit(tx, item, byPerson ? { confirmed: true, ...changes } : changes, caller);
        });
      },
    }),

    list_tags: defineOperation({
      route: "GET /api/tags",
      summary: "List a task's tags with their counts of items, the most used first.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ task_id, split: Split.optional().describe("Count only this split."), ...paging }),
      output: pageOf(TagCount),
      async run({ task_id, split, ...page }, { db, caller }) {
        await tasks.get(db, task_id);
        return pageFrom(await datasets.tags(db, task_id, caller, split), page);
      },
    }),
  };
}

const excerpt = (text: string): string => clip(text, 100);
