// An OpenID Connect provider on loopback, for one client. Its sign-in form is a POST of the
// person's claims. It prints its address, and ends when stdin closes.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Provider from "oidc-provider";

const [redirect, secret] = process.argv.slice(2);
const people = new Map();
const server = createServer();
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const issuer = `http://127.0.0.1:${server.address().port}`;

const provider = new Provider(issuer, {
  clients: [{ client_id: "crible", client_secret: secret, redirect_uris: [redirect] }],
  claims: { profile: ["preferred_username", "groups"], email: ["email"] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, accountId) => ({ accountId, claims: () => people.get(accountId) }),
  pkce: { required: () => true },
});

async function signIn(request, response) {
  const claims = await json(request);
  people.set(claims.sub, claims);
  const grant = new provider.Grant({ accountId: claims.sub, clientId: "crible" });
  grant.addOIDCScope("openid profile email");
  const result = { login: { accountId: claims.sub }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

const serve = provider.callback();
server.on("request", (request, response) =>
  (request.url.startsWith("/interaction/") ? signIn : serve)(request, response),
);
console.log(issuer);
process.stdin.on("end", () => process.exit()).resume();
