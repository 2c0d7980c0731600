// A proxy before the Svix API, which records requests and can answer in its place.

import { startReceiver } from "../harness/index.js";

const PASSED = ["authorization", "content-type", "idempotency-key"];

export const json = (value, status = 200, headers = {}) => ({
  status,
  headers: { "content-type": "application/json", ...headers },
  body: JSON.stringify(value),
});

// `script` is given each request, with its `route` below /api/v1, and a function that gets the
// site's own answer. If it returns nothing, that answer is sent. It can be replaced at any time.
export async function startProxy(site, script = () => {}) {
  const forward = async ({ method, path, headers, body }) => {
    const response = await fetch(site.postern.replicas.admin[0].consoleUrl + path, {
      method,
      headers: Object.entries(headers).filter(([name]) => PASSED.includes(name)),
      body: body.length > 0 ? body : undefined,
    });
    const type = response.headers.get("content-type");
    return {
      status: response.status,
      headers: type ? { "content-type": type } : {},
      body: await response.text(),
    };
  };
  const proxy = await startReceiver(site.t, async (request) => {
    request.route = request.path.replace(/^\/api\/v1|\?.*/g, "");
    return (await proxy.script(request, () => forward(request))) ?? forward(request);
  });
  return Object.assign(proxy, { script, origin: new URL(proxy.url).origin });
}
