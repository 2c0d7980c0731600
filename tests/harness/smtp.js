import { buffer } from "node:stream/consumers";

import PostalMime from "postal-mime";
import { SMTPServer } from "smtp-server";

import { listen } from "./sockets.js";
import { until } from "./until.js";

/**
 * A loopback mail server, which keeps what it is sent.
 *
 * @param {import("./scope.js").Scope} scope
 * @param {object} [options]
 * @param {"smtp" | "smtp+starttls" | "smtps"} [options.scheme]
 * @param {{key: Buffer, cert: Buffer}} [options.tls] For a scheme that has TLS.
 * @param {{username: string, password: string}} [options.login] Required of clients, if given.
 * @param {(address: string) => number | undefined} [options.refusal] The code that refuses a recipient.
 */
export async function startSmtp(scope, { scheme = "smtp", tls, login, refusal } = {}) {
  const mails = [];
  const usernames = [];
  const server = new SMTPServer({
    ...(tls && { key: tls.key, cert: tls.cert }),
    secure: scheme === "smtps",
    disabledCommands: [...(tls ? [] : ["STARTTLS"]), ...(login ? [] : ["AUTH"])],
    allowInsecureAuth: !tls,
    disableReverseLookup: true,
    onAuth({ username, password }, session, done) {
      usernames.push(username);
      const right = username === login.username && password === login.password;
      done(right ? null : new Error("no such login"), { user: username });
    },
    onRcptTo({ address }, session, done) {
      const responseCode = refusal?.(address);
      done(responseCode && Object.assign(new Error("not for this one"), { responseCode }));
    },
    async onData(stream, { envelope, secure, user }, done) {
      const { mailFrom, rcptTo } = envelope;
      const mail = await PostalMime.parse(await buffer(stream));
      const recipients = rcptTo.map(({ address }) => address);
      mails.push({ ...mail, sender: mailFrom.address, recipients, secure, user });
      done();
    },
  });
  // A client that does not trust the certificate breaks the connection.
  server.on("error", () => {});
  const { port } = await listen(scope, server.server);
  return {
    url: `${scheme}://127.0.0.1:${port}`,
    mails,
    usernames,
    /** @param {number} count */
    received: (count) => until(() => mails.length >= count && [...mails], `${count} mails`),
  };
}
