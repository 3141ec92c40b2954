import type { ReactNode } from "react";
import type { JsonObject } from "../../core/json.ts";
import { cellText } from "../../core/workspace/template.ts";
import { type Property, type Shape, shapeOf } from "../examples/shape.ts";
import { Badge } from "../ui/badge.tsx";

const MOST_CHOICES_SHOWN = 12;

function typeName(shape: Shape): string {
  if (shape.kind === "list") return `list of ${typeName(shape.entry)}`;
  if (shape.kind === "number") return shape.integer ? "whole number" : "number";
  return { text: "text", boolean: "yes or no", choice: "choice", group: "group", json: "JSON" }[shape.kind];
}

const innermost = (shape: Shape): Shape => (shape.kind === "list" ? innermost(shape.entry) : shape);

/** A schema in words. */
export function SchemaView({ schema }: { schema: JsonObject }): ReactNode {
  const shape = shapeOf(schema);
  return (
    <Properties properties={shape.kind === "group" ? shape.properties : [{ name: "value", required: true, shape }]} />
  );
}

function Properties({ properties }: { properties: Property[] }): ReactNode {
  return (
    <ul className="flex flex-col gap-2.5">
      {properties.map(({ name, required, shape }) => {
        const inner = innermost(shape);
        return (
          <li key={name} className="wrap-anywhere">
            <span className="mr-2 font-medium">{name}</span>
            <span className="text-muted">
              {typeName(shape)}
              {(!required || shape.nullable) && ", optional"}
            </span>
            {shape.description && <p className="text-muted">{shape.description}</p>}
            {inner.kind === "choice" && <Choices values={inner.values} />}
            {inner.kind === "group" && (
              <div className="mt-2 border-l border-line pl-3">
                <Properties properties={inner.properties} />
              </div>
            )}
          </li>
        );
      })}
    </ul>
  );
}

function Choices({ values }: { values: unknown[] }): ReactNode {
  const hidden = values.length - MOST_CHOICES_SHOWN;
  return (
    <div className="mt-1 flex flex-wrap items-center gap-1">
      {values.slice(0, MOST_CHOICES_SHOWN).map((value) => (
        <Badge key={JSON.stringify(value)}>{cellText(value)}</Badge>
      ))}
      {hidden > 0 && <span className="text-xs text-muted">and {hidden} more</span>}
    </div>
  );
}
