// @module-tag slow
import { randomBytes } from "node:crypto";
import { strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { csvOf, jsonLines, startTransfer, workbook } from "./support.ts";

const CLEAN = 'text,label\n"Où est ma carte, s\'il vous plaît ?",card\n"He said ""no""",refund\n007,other\n';
const ROWS = [
  ["Où est ma carte, s'il vous plaît ?", "card"],
  ['He said "no"', "refund"],
  ["007", "other"],
];
const joined = (separator) =>
  [["text", "label"], ...ROWS].map((row) => `"${row[0].replaceAll('"', '""')}"${separator}${row[1]}\n`).join("");
const OBJECTS = ROWS.map(([text, label]) => ({ text, label }));
const pairs = (items) => items.map(({ input, expected }) => [input, expected]);

/** A workbook whose first sheet's XML is changed, for what the writer can't express. */
async function edited(data, change) {
  const files = unzipSync(await workbook(["Data", data]));
  const path = "xl/worksheets/sheet1.xml";
  return zipSync({ ...files, [path]: strToU8(change(Buffer.from(files[path]).toString())) });
}

describe("a file as people and spreadsheets save it", () => {
  test("gives the same items and splits as the clean file", async () => {
    const app = await startTransfer();
    const clean = await app.read("clean.csv", CLEAN);
    expect(pairs(clean)).toEqual(ROWS);

    const forms = {
      "byte-order-mark.csv": `\uFEFF${CLEAN}`,
      "crlf.csv": CLEAN.replaceAll("\n", "\r\n"),
      "cr.csv": CLEAN.replaceAll("\n", "\r"),
      "mixed-line-ends.csv": CLEAN.replace("\n", "\r\n").trimEnd(),
      "semicolons.csv": joined(";"),
      "tabs.tsv": joined("\t"),
      "tabs.txt": joined("\t"),
      "bars.csv": joined("|"),
      "space-after-comma.csv": joined(", "),
      "some-spaces.csv": joined(", ").replace(", card", ",card"),
      "separator-hint.csv": `sep=;\r\n${joined(";")}`,
      "empty-rows.csv": `\n${CLEAN.replace("card\n", "card\n\n,\n   \n")},\n,\n`,
      "header-case.csv": CLEAN.replace("text,label", "TEXT,Label"),
      "header-spaces.csv": CLEAN.replace("text,label", " text , label\u00A0"),
      "title.csv": `Tickets for May\n${CLEAN}`,
      "padded-title.csv": `Tickets for May;\n;\n${joined(";")}`,
      "title-with-comma.csv": `Tickets, May\n\n${joined(";")}`,
      "remarks.csv": `# Exported on Monday\n# Source: the help desk\n${CLEAN}`,
      "trailing-separator.csv": CLEAN.replaceAll("\n", ",\n"),
      "leading-empty-column.csv": CLEAN.replace(/^(?=.)/gm, ","),
      "rows.jsonl": jsonLines(OBJECTS),
      "windows.jsonl": `\uFEFF${jsonLines(OBJECTS).replaceAll("\n", "\r\n\r\n")}`,
      "key-case.jsonl": jsonLines(OBJECTS).replace('"text"', '"Text "'),
      "lines.json": jsonLines(OBJECTS),
      "array.jsonl": JSON.stringify(OBJECTS),
      "array.json": JSON.stringify(OBJECTS, null, 2),
      "wrapped.json": JSON.stringify({ about: { authors: [{ a: "]" }] }, labels: ["card"], data: OBJECTS }, null, 2),
      "plain.xlsx": await workbook(["Data", [["text", "label"], ...ROWS]]),
      "titled.xlsx": await workbook(
        ["Notes", [["Read me"], ["first"]]],
        ["Data", [["May"], [null], ["Text", "Label"], ...ROWS]],
      ),
    };
    for (const [name, content] of Object.entries(forms)) expect(await app.read(name, content), name).toEqual(clean);
  });

  test("of one column keeps its commas", async () => {
    const app = await startTransfer();
    const inputs = ["Hello, world", "Bye, all", '5" disk; blue'];
    for (const header of ["question", "things to say"]) {
      const items = await app.read("one.csv", [header, ...inputs].join("\n"));
      expect(items.map(({ input }) => input)).toEqual(inputs);
    }
  });

  test("that was joined to another, or is a Markdown table, has no item for its header's repeat or rule", async () => {
    const app = await startTransfer();
    const joined = await app.preview("j.csv", "\uFEFFtext,label\na,x\n\uFEFFtext,label\nb,y\n");
    expect(joined).toMatchObject({ counts: { total: 2 }, skipped: [{ lines: [3] }] });
    const table = await app.preview("t.md", "| text | label |\n|---|:---:|\n| a | x |\n");
    expect(table).toMatchObject({ counts: { total: 1 }, skipped: [{ lines: [2] }] });
  });

  test("that seems to have no header says so", async () => {
    const app = await startTransfer();
    const rows = "My card is late,card\nWhere is my money,transfer\nIt broke,card\n";
    expect((await app.preview("n.csv", rows)).warnings[0].message).toContain("header_row");
    expect((await app.preview("n.csv", rows, { header_row: 0 })).counts.total).toBe(3);
    expect((await app.preview("h.csv", `Anfrage,Thema\n${rows}`, { mapping: { expected: "Thema" } })).warnings).toEqual(
      [],
    );
  });

  test("with a row of totals keeps it, and says so", async () => {
    const app = await startTransfer();
    const { warnings } = await app.importFile("t.csv", "id,ticket_text,amount,label\n1,a,2,x\nTotal,all,2,x\n");
    expect(warnings).toMatchObject([{ message: expect.stringContaining("total"), lines: [3] }]);
  });

  test("from a data frame keeps its unnamed index out of the input", async () => {
    const app = await startTransfer();
    const [item] = await app.read("frame.csv", ",phrase,mood\n0,hello,glad\n1,bye,sad\n");
    expect(item).toMatchObject({ input: { phrase: "hello", mood: "glad" }, metadata: { "column 1": "0" } });
  });

  test("that isn't UTF-8 says so, and is read with the encoding option", async () => {
    const app = await startTransfer();
    const windows = Buffer.from("text,label\nCaf\xE9 \x80 5,a\n", "latin1");
    await expect(app.read("t.csv", windows)).rejects.toThrow(/t\.csv is not UTF-8 text.*encoding/);
    expect(pairs(await app.read("t.csv", windows, { encoding: "windows-1252" }))).toEqual([["Café € 5", "a"]]);
    await expect(app.read("t.csv", windows, { encoding: "klingon" })).rejects.toThrow('no encoding "klingon"');
  });

  test("that is ambiguous is refused with the cause, and an option settles it", async () => {
    const app = await startTransfer();
    const table = [["text", "label"], ...ROWS];
    const twoSheets = await workbook(["May", table], ["June", table.slice(0, 2)]);
    await expect(app.read("w.xlsx", twoSheets)).rejects.toThrow("several sheets with data: May, June");
    expect(await app.read("w.xlsx", twoSheets, { sheet: "june" })).toHaveLength(1);

    const twoArrays = JSON.stringify({ train: OBJECTS, more: OBJECTS.slice(1) });
    await expect(app.read("d.json", twoArrays)).rejects.toThrow("several arrays: train, more");
    expect(await app.read("d.json", twoArrays, { sheet: "more" })).toHaveLength(2);

    const twoHeaders = "Who,,What\nfirst,last,said\nAda,L,hello\n";
    await expect(app.read("g.csv", twoHeaders)).rejects.toThrow("gives column 2 no name");
    expect(await app.read("g.csv", twoHeaders, { header_row: 2 })).toHaveLength(1);
    expect(await app.read("bare.csv", "a,b\nc,d\n", { header_row: 0 })).toHaveLength(2);
    expect(await app.read("hinted.csv", "sep=;\na;b\nc;d\n", { header_row: 0 })).toHaveLength(2);
    await expect(app.read("twice.csv", "text,text\na,b\n")).rejects.toThrow('two columns named "text"');
  });
});

describe("values", () => {
  test("in JSON keep their digits", async () => {
    const app = await startTransfer();
    const row =
      '{"input": {"a": 9007199254740993, "b": 1.50, "c": 7, "e": NaN, "d": [1.0]}, "expected": {"id": 9007199254740993}}';
    for (const [name, content] of [
      ["n.jsonl", row],
      ["n.json", `[${row}]`],
    ]) {
      expect(pairs(await app.read(name, content))).toEqual([
        [{ a: "9007199254740993", b: "1.50", c: 7, e: "NaN", d: [1] }, '{"id":9007199254740993}'],
      ]);
    }
  });

  test("in a workbook keep their digits, spaces, dates and errors", async () => {
    const app = await startTransfer();
    const date = (iso, format) => ({ value: new Date(iso), type: Date, format });
    const values = [
      " 007 ",
      1111,
      2222,
      3333,
      true,
      date("2024-02-01", "dd/mm/yyyy"),
      date("2024-02-01T13:45:10Z", "yyyy-mm-dd hh:mm:ss"),
    ];
    const file = await edited([["text", "label"], ...values.map((value) => [value, "x"])], (xml) =>
      xml
        .replace("1111", "9007199254740993")
        .replace("2222", "1.1000000000000001")
        .replace("><v>3333</v>", ' t="e"><v>#N/A</v>'),
    );
    expect((await app.read("v.xlsx", file)).map(({ input }) => input)).toEqual([
      " 007 ",
      "9007199254740993",
      "1.1",
      "#N/A",
      "TRUE",
      "2024-02-01",
      "2024-02-01 13:45:10",
    ]);
  });

  test("may be 1 MB each, and a column may be named __proto__", async () => {
    const app = await startTransfer();
    const large = "é, \r\n".repeat(200_000);
    expect(pairs(await app.read("large.csv", `text,label\n"${large}",a\nb,c\n`))).toEqual([
      [large, "a"],
      ["b", "c"],
    ]);
    const [{ input }] = await app.read("p.jsonl", '{"__proto__": "x", "n": 1, "m": 2}');
    expect(Object.entries(input)[0]).toEqual(["__proto__", "x"]);
  });
});

describe("a broken file", () => {
  test("with line 9,000 of 10,000 broken names the line, and nothing is half imported", async () => {
    const app = await startTransfer();
    const { task_id } = await app.importFile("clean.csv", CLEAN);
    const csv = (broken) => csvOf("text,label", 9999, (at) => (at + 2 === 9000 ? broken : `"ticket ${at}",a`));
    const json = Array.from({ length: 10_000 }, (_, at) => (at + 1 === 9000 ? '{"text": "x}' : `{"text": "t${at}"}`));
    for (const [name, content] of [
      ["extra-cell.csv", csv("one,two,three")],
      ["open-quote.csv", csv('"open,a')],
      ["rows.jsonl", json.join("\n")],
    ]) {
      await expect(app.importFile(name, content, { task_id })).rejects.toThrow(`Line 9000 of ${name}`);
    }
    expect(await app.itemsOf(task_id)).toHaveLength(3);
  });

  test("is refused with its cause, and makes no task", async () => {
    const app = await startTransfer();
    const cases = [
      ["empty.csv", "", "has no rows"],
      ["empty.json", " ", "has no rows"],
      ["fenced.csv", `\`\`\`csv\n${CLEAN}\`\`\``, "code fence"],
      ["header.csv", "text,label\n", "has no rows"],
      ["short.csv", 'text,label\r\n"two\r\nlines",a\r\nb,c\r\nalone\r\n', "Line 5 of short.csv has 1 cell"],
      ["unclosed.csv", 'text,label\na,b\n"c,d\ne,f\n', "Line 3 of unclosed.csv opens a quote"],
      ["scalars.jsonl", '{"text": "a"}\n7\n', "Line 2 of scalars.jsonl is not a JSON object"],
      ["cut.json", '[{"text": "a"},\n{"text": "b"},\n{"te', "not valid JSON"],
      ["row.json", '[{"text": "a"},\n{"text": b}]', "Line 2 of row.json"],
      ["mixed.json", '[{"text": "a"}, 7]', "something other than rows"],
      ["deep.jsonl", `{"text": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`, "nested more than 64 levels"],
      ["wide.csv", csvOf(Array.from({ length: 1001 }, (_, at) => `c${at}`).join(), 0, String), "over 1000 columns"],
      ["long.jsonl", `{"text": "${"x".repeat(9 * 2 ** 20)}"}`, "a row of over 8 MiB"],
      ["old.xls", Buffer.from("d0cf11e0a1b11ae1", "hex"), "an old .xls workbook"],
      ["other.xlsx", zipSync({ "a.txt": strToU8("a") }), "damaged workbook"],
      ["bomb.xlsx", declaringSize(zipSync({ "a.xml": randomBytes(2 ** 20) }), 2 ** 28), "unpacks to over 128 MiB"],
    ];
    for (const [name, content, message] of cases) {
      await expect(app.importFile(name, content), name).rejects.toMatchObject({
        message: expect.stringContaining(message),
        code: expect.stringMatching(/invalid_request|too_large/),
      });
    }
    expect((await app.call("list_tasks")).items).toEqual([]);
  });
});

function declaringSize(zip, size) {
  const bytes = Buffer.from(zip);
  bytes.writeUInt32LE(size, bytes.indexOf("PK\x01\x02") + 24);
  return bytes;
}
