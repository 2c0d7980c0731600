import { Endpoint_Kind } from "@api/endpoint";

import { type Kind, MESSAGE_FEATURES, nameByUrl } from "./kind";
import { aws, TLS } from "./settings";

export const s3: Kind = {
  number: Endpoint_Kind.S3,
  label: "Amazon S3",
  offer: "written to a bucket",
  name: nameByUrl,
  url: {
    label: "Bucket URL",
    example: "https://my-bucket.s3.eu-west-1.amazonaws.com/webhooks",
    hint: "It may go on with a prefix. Each delivery is one object there, named by its id.",
  },
  settings: [aws()],
  extras: [TLS],
  belongsToHost: false,
  has: MESSAGE_FEATURES,
};
