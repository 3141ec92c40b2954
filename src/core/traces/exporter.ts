/** The variables that point any OpenTelemetry SDK at a server. A header's value is percent-encoded there. */
export const exporterVariables = (serverUrl: string, key: string): Record<string, string> => ({
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${serverUrl}/v1/traces`,
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: "http/protobuf",
  OTEL_EXPORTER_OTLP_TRACES_HEADERS: `Authorization=Bearer%20${key}`,
});

export const exporterScript = (serverUrl: string, key: string): string =>
  Object.entries(exporterVariables(serverUrl, key))
    .map(([name, value]) => `export ${name}="${value}"`)
    .join("\n");
