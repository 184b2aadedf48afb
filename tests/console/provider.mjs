// A real OpenID Connect provider on loopback. Its login page takes a name and no password.
// Arguments: the folder of oidc-provider, the port, and the console's callback.
import { createRequire } from "node:module";

const [folder, port, callback] = process.argv.slice(2);
const { default: Provider } = await import(createRequire(`${folder}/`).resolve("oidc-provider"));
const roles = { olga: "officer", late: "officer" };
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "console", client_secret: "dummy", redirect_uris: [callback] }],
  pkce: { required: () => true },
  claims: { openid: ["sub"], profile: ["memcat_role"] },
  conformIdTokenClaims: false,
  features: { devInteractions: { enabled: false } },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, memcat_role: roles[sub] }) }),
});

// The ID tokens of "late" are properly signed, and ran out ten minutes ago.
const { issue } = provider.IdToken.prototype;
provider.IdToken.prototype.issue = function (options) {
  const expiresAt = this.available.sub === "late" ? Math.floor(Date.now() / 1000) - 600 : null;
  return issue.call(this, { ...options, expiresAt });
};

provider.use(async (context, next) => {
  if (!context.path.startsWith("/interaction/")) return next();
  const accountId = context.query.name;
  if (!accountId) {
    context.type = "html";
    context.body = '<form><input name="name" aria-label="Name"><button>Log in</button></form>';
    return;
  }
  const grant = new provider.Grant({ accountId, clientId: "console" });
  grant.addOIDCScope("openid profile");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  context.redirect(await provider.interactionResult(context.req, context.res, result));
});
provider.listen(port, "127.0.0.1");
