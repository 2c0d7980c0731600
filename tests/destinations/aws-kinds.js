// SQS, SNS and EventBridge on moto. Topics and buses are read through a queue that they feed.

import { elements, REGION } from "../harness/destinations/aws.js";
import { startMoto } from "../harness/destinations/moto.js";
import { newName } from "../harness/destinations/server.js";
import { startDoor } from "./door.js";
import { remembering } from "./support.js";

const credentials = ["aws.access_key_id", "aws.secret_access_key"];

export async function startAws(scope) {
  const client = await startMoto(scope);
  return { client, door: await startDoor(scope, client.port) };
}

function messageOf({ Body, Attributes, MessageAttributes = {} }) {
  const headers = Object.entries(MessageAttributes).map(([name, it]) => [name, it.StringValue]);
  return {
    text: Body,
    headers: Object.fromEntries(headers),
    group: Attributes.MessageGroupId,
    deduplicationId: Attributes.MessageDeduplicationId,
  };
}

async function createQueue(client, fifo, attributes = {}) {
  const QueueName = newName() + (fifo ? ".fifo" : "");
  const Attributes = {
    VisibilityTimeout: "3600",
    ...(fifo && { FifoQueue: "true" }),
    ...attributes,
  };
  const { QueueUrl } = await client.json("sqs", "CreateQueue", { QueueName, Attributes });
  const path = new URL(QueueUrl).pathname;
  const all = { MessageAttributeNames: ["All"], AttributeNames: ["All"] };
  const read = remembering(async () => {
    const messages = [];
    for (;;) {
      const request = { QueueUrl, MaxNumberOfMessages: 10, ...all };
      const { Messages = [] } = await client.json("sqs", "ReceiveMessage", request);
      if (Messages.length === 0) return messages;
      messages.push(...Messages.map(messageOf));
      // A FIFO queue gives no more of a group until these are gone.
      const Entries = Messages.map(({ ReceiptHandle }, n) => ({ Id: `n${n}`, ReceiptHandle }));
      if (fifo) await client.json("sqs", "DeleteMessageBatch", { QueueUrl, Entries });
    }
  });
  return { path, arn: `arn:aws:sqs:${REGION}${path.replaceAll("/", ":")}`, read };
}

const sqs = (fifo) => ({
  name: fifo ? "SQS FIFO" : "SQS",
  credentials: fifo ? [] : credentials,
  async open({ client, door }, _, attributes) {
    const { path, read } = await createQueue(client, fifo, attributes);
    const aws = { ...client.key, region: REGION };
    const fields = (address = door.address) => ({
      kind: "SQS",
      url: `http://${address}${path}`,
      aws,
    });
    return { door, fields, read };
  },
});

const sns = (fifo) => ({
  name: fifo ? "SNS FIFO" : "SNS",
  credentials: fifo ? [] : credentials,
  async open({ client, door }) {
    const { arn, read } = await createQueue(client, fifo);
    const attribute = (key) => ({
      "Attributes.entry.1.key": key,
      "Attributes.entry.1.value": "true",
    });
    const topic = fifo
      ? { Name: `${newName()}.fifo`, ...attribute("FifoTopic") }
      : { Name: newName() };
    const [TopicArn] = elements(await client.query("sns", "CreateTopic", topic), "TopicArn");
    const subscription = { TopicArn, Protocol: "sqs", Endpoint: arn };
    await client.query("sns", "Subscribe", { ...subscription, ...attribute("RawMessageDelivery") });
    // The region is left for Postern to read from the ARN.
    const aws = { ...client.key, topic_arn: TopicArn };
    const fields = (address = door.address) => ({ kind: "SNS", url: `http://${address}/`, aws });
    return { door, fields, read };
  },
});

export const [SQS, SNS] = [sqs(false), sns(false)];
export const [SQS_FIFO, SNS_FIFO] = [sqs, sns].map((kind) => ({
  ...kind(true),
  deduplicates: true,
}));

export const EVENTBRIDGE = {
  name: "EventBridge",
  credentials,
  async open({ client, door }, _, pattern = { source: ["postern"] }) {
    const queue = await createQueue(client, false);
    const EventBusName = newName();
    await client.json("events", "CreateEventBus", { Name: EventBusName });
    const EventPattern = JSON.stringify(pattern);
    await client.json("events", "PutRule", { EventBusName, Name: "rule", EventPattern });
    const Targets = [{ Id: "queue", Arn: queue.arn }];
    await client.json("events", "PutTargets", { EventBusName, Rule: "rule", Targets });
    const aws = { ...client.key, region: REGION, event_bus: EventBusName };
    return {
      door,
      fields: (address = door.address) => ({ kind: "EVENTBRIDGE", url: `http://${address}/`, aws }),
      read: async () =>
        (await queue.read())
          .map(({ text }) => JSON.parse(text))
          .map((event) => ({ text: event.detail.body, headers: event.detail.headers, event })),
    };
  },
};
