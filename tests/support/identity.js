// A real OpenID provider. Its development pages let any name in, with any password.

import { argv } from "node:process";

import Provider from "oidc-provider";

const [port, callback] = argv.slice(2);
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "holdfast", client_secret: "sso-secret", redirect_uris: [callback] }],
  claims: { profile: ["preferred_username"], email: ["email"] },
  findAccount: (_context, name) => ({
    accountId: name,
    claims: () => ({ sub: name, preferred_username: name, email: "team@example.com" }),
  }),
});
provider.listen(Number(port), "127.0.0.1");
