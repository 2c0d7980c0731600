import http from "node:http";
import { text } from "node:stream/consumers";

import aws4 from "aws4";

export const REGION = "eu-west-1";

/** Makes signed calls to a loopback server that speaks as AWS does. */
export class AwsClient {
  /**
   * @param {number} port
   * @param {{access_key_id: string, secret_access_key: string}} key
   */
  constructor(port, key) {
    this.port = port;
    this.key = key;
  }

  /**
   * Throws unless the answer is a success.
   *
   * @param {string} service
   * @param {{method?: string, path?: string, headers?: object, body?: string}} request
   * @returns {Promise<{text: string, headers: http.IncomingHttpHeaders}>}
   */
  async send(service, { body, ...request }) {
    const { access_key_id: accessKeyId, secret_access_key: secretAccessKey } = this.key;
    const { method, path, headers } = aws4.sign(
      { host: `127.0.0.1:${this.port}`, service, region: REGION, body, ...request },
      { accessKeyId, secretAccessKey },
    );
    /** @type {http.IncomingMessage} */
    const response = await new Promise((resolve, reject) => {
      const options = { host: "127.0.0.1", port: this.port, agent: false, method, path, headers };
      http.request(options, resolve).on("error", reject).end(body);
    });
    const answer = await text(response);
    if (response.statusCode >= 300) throw new Error(`${service}: ${response.statusCode} ${answer}`);
    return { text: answer, headers: response.headers };
  }

  /**
   * @param {"sqs" | "events"} service
   * @param {string} action
   * @param {object} input
   */
  async json(service, action, input) {
    const [prefix, version] = service === "sqs" ? ["AmazonSQS", "1.0"] : ["AWSEvents", "1.1"];
    const headers = {
      "Content-Type": `application/x-amz-json-${version}`,
      "X-Amz-Target": `${prefix}.${action}`,
    };
    const answer = await this.send(service, { headers, body: JSON.stringify(input) });
    return JSON.parse(answer.text || "{}");
  }

  /**
   * @param {"iam" | "sns"} service
   * @param {string} Action
   * @param {Record<string, string>} input
   * @returns {Promise<string>} XML.
   */
  async query(service, Action, input) {
    const body = new URLSearchParams({ Action, ...input }).toString();
    return (await this.send(service, { body })).text;
  }
}

/**
 * @param {string} xml
 * @param {string} name
 * @returns {string[]} The text of each element of that name.
 */
export const elements = (xml, name) =>
  [...xml.matchAll(new RegExp(`<${name}>([^<]*)</${name}>`, "g"))].map(([, content]) => content);
