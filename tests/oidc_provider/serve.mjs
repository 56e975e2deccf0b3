// Runs oidc-provider on loopback and prints its issuer. The argument is JSON: { client, people, pkce }.
// As Okta does, it leaves the claims of scopes out of the ID token and gives them at userinfo.
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const { client, people, pkce } = JSON.parse(process.argv[2]);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const provider = new Provider(issuer, {
  clients: [client],
  pkce: { required: () => pkce },
  claims: { email: ["email", "email_verified"], profile: ["name", "groups"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
});
provider.use(async (context, next) => {
  await next();
  if (!pkce && context.oidc?.route === "discovery") delete context.body.code_challenge_methods_supported;
});
server.on("request", provider.callback());
console.log(issuer);
console.info = console.warn = () => {};
process.stdin.resume().on("end", () => process.exit());
