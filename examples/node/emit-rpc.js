// Emits order.shipped through the API. After a failure, run it again: it makes no second event.

import { Client, PosternError } from "postern-sdk";

const [tenant, order] = process.argv.slice(2);
if (!tenant || !/^\d+$/.test(order)) {
  console.error("usage: node emit-rpc.js TENANT ORDER_NUMBER");
  process.exit(2);
}

try {
  const eventId = await new Client().emit({
    type: "order.shipped",
    payload: { order: Number(order) },
    tenant,
    idempotencyKey: `order-${order}-shipped`,
  });
  console.log(eventId);
} catch (error) {
  if (!(error instanceof PosternError)) throw error;
  console.error(`${error.code}: ${error.message}`);
  process.exitCode = 1;
}
