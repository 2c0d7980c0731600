INSERT INTO lanes (endpoint_id, tenant_key, kind, allowance, policy, critical, give_up_after)
VALUES (@endpoint_id::bigint, @tenant_key::text, @kind::bigint, @allowance::bigint, @policy::bytea,
        @critical::boolean, CASE WHEN @give_up_after_is_set::boolean THEN @give_up_after::interval END)
ON CONFLICT (endpoint_id) DO UPDATE SET
  policy = excluded.policy, critical = excluded.critical, give_up_after = excluded.give_up_after
