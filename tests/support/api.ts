import { Agent, fetch } from "undici";
import { ApiError, createClient, readEvents } from "../../src/core/client.ts";

export const TOKEN = "test-token";

/** A person's view of a server: every call goes over HTTP. `urlOf` is asked each time, since a restart may move it. */
export function apiAt(urlOf: () => string, token = TOKEN) {
  const headers = { authorization: `Bearer ${token}`, connection: "close" };
  // A shared pool holds spare connections, which could outlive a restart and fail the next call.
  const request = (path: string, init: RequestInit = {}) =>
    fetch(urlOf() + path, { ...init, dispatcher: new Agent(), headers: { ...headers, ...init.headers } });
  const client = createClient(request);
  const call = (name, input = {}, options?) => client.call(name, input, options);
  return {
    /** `fetch` with the token, for a test about routes and status codes themselves. */
    request,
    call,
    open: (name, input = {}, options?) => client.open(name, input, options),
    events: async (name, input = {}, options?) => readEvents(await client.open(name, input, options)),
    /** The `ApiError` of a call that must be refused. */
    refusal: (name, input = {}, options?) =>
      call(name, input, options).then(
        () => Promise.reject(new Error(`${name} was not refused`)),
        (error) => (error instanceof ApiError ? error : Promise.reject(error)),
      ),
    link: () => `${urlOf()}/?token=${token}`,
    url: urlOf,
  };
}

/** Adds a person, and returns their view of the server. */
export async function addPerson(app, name: string, role: string, fields = {}) {
  const person = await app.call("add_person", { name, role, ...fields });
  return { ...apiAt(app.url, person.token), person };
}
