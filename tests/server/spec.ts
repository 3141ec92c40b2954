/** The served OpenAPI document, and each of its operations with its method and path. */
export async function readSpec(app) {
  const spec = await (await app.request("/api/openapi.json")).json();
  const operations = Object.entries(spec.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })),
  );
  return { spec, operations };
}
