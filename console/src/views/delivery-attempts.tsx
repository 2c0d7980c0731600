import type { Attempt, Delivery } from "@api/delivery";

import { count, precisely, seconds } from "../lib/format";
import { Body } from "../ui/code";
import { Badge, Card, Empty, Fact, Facts, Time } from "../ui/parts";
import { attemptLook } from "./looks";

function Headers({ lines, what }: { lines: string[]; what: string }) {
  return lines.length > 0 ? <Body text={lines.join("\n")} what={what} /> : null;
}

interface AttemptProps {
  attempt: Attempt;
  latest: boolean;
  /** The server keeps the response from this key. */
  withheld: boolean;
}

function AttemptRow({ attempt, latest, withheld }: AttemptProps) {
  const response = new TextDecoder().decode(attempt.response);
  const look = attemptLook(attempt);
  const cut = attempt.response.length >= 4096;
  return (
    <details class="disclosure" open={latest}>
      <summary>
        <strong>Attempt {attempt.number}</strong>
        <Badge {...look} />
        <span class="muted">{attempt.duration && precisely(seconds(attempt.duration))}</span>
        <Time at={attempt.startedAt} />
      </summary>
      <Facts>
        <Fact name="Started">
          <Time at={attempt.startedAt} exact />
        </Fact>
        <Fact name="Sent to">{attempt.url && <code>{attempt.url}</code>}</Fact>
        <Fact name="Error">{attempt.error !== look.label && attempt.error}</Fact>
        <Fact name="Response">
          {withheld ? "Only the host may read it." : !response && "No body was recorded."}
        </Fact>
      </Facts>
      <Headers lines={attempt.requestHeaders} what="Request headers" />
      <Headers lines={attempt.responseHeaders} what="Response headers" />
      {response && <Body text={response} what={cut ? "Response, first 4 KiB" : "Response"} />}
    </details>
  );
}

export function Attempts({ delivery, withheld }: { delivery: Delivery; withheld: boolean }) {
  const { attempts, attemptCount } = delivery;
  const some = attemptCount > attempts.length && `The latest ${attempts.length} of `;
  return (
    <Card title="Attempts" aside={some && <span class="muted">{some + count(attemptCount)}</span>}>
      {attempts.length === 0 && <Empty title="No attempt has finished" />}
      {attempts.toReversed().map((attempt, i) => (
        <AttemptRow key={attempt.number} attempt={attempt} latest={i === 0} withheld={withheld} />
      ))}
    </Card>
  );
}
