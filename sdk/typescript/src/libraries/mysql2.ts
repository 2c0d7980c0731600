import type { Connection } from "mysql2/promise";

import { type Emit, poolRefusal } from "../emit.js";
import { mysqlEmit, newEventId } from "../statements.js";

export const emit: Emit<Connection> = async (connection, event) => {
  if ("getConnection" in connection) throw poolRefusal();
  const eventId = newEventId();
  const { sql, values } = mysqlEmit(event, eventId);
  await connection.execute(sql, values);
  return eventId;
};
