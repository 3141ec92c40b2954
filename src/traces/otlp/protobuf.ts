import protobuf from "protobufjs";
import { invalid } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import type { ReadSpan } from "../span.ts";
import { spansOfRequest } from "./request.ts";

/**
 * The fields of OTLP's trace messages that are read, under their JSON names. A request's spans are declared as bytes,
 * which is the same on the wire, so that each can be decoded in its turn and a broken one costs only itself.
 */
const { root } = protobuf.parse(`
  syntax = "proto3";
  message Request { repeated ResourceSpans resourceSpans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scopeSpans = 2; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeSpans { repeated bytes spans = 2; }
  message Span {
    bytes traceId = 1; bytes spanId = 2; bytes parentSpanId = 4; string name = 5;
    fixed64 startTimeUnixNano = 7; fixed64 endTimeUnixNano = 8;
    repeated KeyValue attributes = 9; repeated Event events = 11; SpanStatus status = 15;
  }
  message Event { string name = 2; repeated KeyValue attributes = 3; }
  message SpanStatus { string message = 2; int32 code = 3; }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message AnyValue {
    oneof value {
      string stringValue = 1; bool boolValue = 2; int64 intValue = 3; double doubleValue = 4;
      ArrayValue arrayValue = 5; KeyValueList kvlistValue = 6; bytes bytesValue = 7;
    }
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }
  message Response { PartialSuccess partialSuccess = 1; }
  message PartialSuccess { int64 rejectedSpans = 1; string errorMessage = 2; }
  message Status { string message = 2; }
`);

/** Into the shape of OTLP's JSON, except that bytes stay bytes. Undefined where they are no such message. */
function decodeMessage(name: "Request" | "Span", bytes: unknown): unknown {
  const type = root.lookupType(name);
  try {
    return bytes instanceof Uint8Array ? type.toObject(type.decode(bytes), { longs: String }) : undefined;
  } catch {
    return undefined;
  }
}

export function spansOfProtobuf(bytes: Uint8Array): Iterable<ReadSpan> {
  const request = decodeMessage("Request", bytes);
  if (!request) throw invalid("This is not an OTLP trace export in protobuf. Check how it is encoded and compressed.");
  return spansOfRequest(request, (span) => decodeMessage("Span", span));
}

export function encodeMessage(name: "Response" | "Status", message: JsonObject): Uint8Array {
  const type = root.lookupType(name);
  return type.encode(type.fromObject(message)).finish();
}
