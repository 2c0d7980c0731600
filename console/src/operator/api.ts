// The services that only the console calls.

import { AuditService } from "@api/audit";
import { AuditChainService } from "@api/audit_chain";
import { BacklogService } from "@api/backlog";
import { ControlService } from "@api/control";
import { DeadLetterService } from "@api/dead_letter";
import { HistoryService } from "@api/history";
import { TenantService } from "@api/tenant";
import { UpkeepService } from "@api/upkeep";
import { UsageService } from "@api/usage";
import { createClient } from "@connectrpc/connect";

import { transport } from "../lib/session";

export const audit = createClient(AuditService, transport);
export const backlog = createClient(BacklogService, transport);
export const chains = createClient(AuditChainService, transport);
export const control = createClient(ControlService, transport);
export const deadLetters = createClient(DeadLetterService, transport);
export const history = createClient(HistoryService, transport);
export const tenants = createClient(TenantService, transport);
export const upkeep = createClient(UpkeepService, transport);
export const usage = createClient(UsageService, transport);
