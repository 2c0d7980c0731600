import { join } from "node:path";

import { freePort } from "../ports.js";
import { AwsClient, elements } from "./aws.js";
import { installed, Server } from "./server.js";

/** moto's own server has a thread for each request, and its queues are not safe with those. */
const SERVE = `
import sys
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import run_simple
run_simple("127.0.0.1", int(sys.argv[1]), DomainDispatcherApplication(create_backend_app))`;

const ALLOW_ALL = {
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "*", Resource: "*" }],
};

/**
 * Starts SQS, SNS and EventBridge, which check every request's signature.
 *
 * @param {import("../scope.js").Scope} scope
 * @returns {Promise<AwsClient>} With the only key that works.
 */
export async function startMoto(scope) {
  const port = await freePort();
  const env = {
    HOME: scope.directory(),
    AWS_EC2_METADATA_DISABLED: "true",
    // These are the three calls that make the key.
    INITIAL_NO_AUTH_ACTION_COUNT: "3",
  };
  const command = [join(installed("moto"), "bin/python"), "-c", SERVE, String(port)];
  await new Server(scope, command, /Running on/, { env }).start();

  const anyone = new AwsClient(port, { access_key_id: "none", secret_access_key: "none" });
  const user = { UserName: "postern" };
  const policy = { PolicyName: "all", PolicyDocument: JSON.stringify(ALLOW_ALL) };
  await anyone.query("iam", "CreateUser", user);
  await anyone.query("iam", "PutUserPolicy", { ...user, ...policy });
  const key = await anyone.query("iam", "CreateAccessKey", user);
  return new AwsClient(port, {
    access_key_id: elements(key, "AccessKeyId")[0],
    secret_access_key: elements(key, "SecretAccessKey")[0],
  });
}
