INSERT INTO lanes (endpoint_id, tenant_key, kind, allowance, policy, give_up_after)
VALUES (@endpoint_id::bigint, @tenant_key::text, @kind::bigint, @allowance::bigint, @policy::bytea,
        CASE WHEN @give_up_after_is_set::boolean THEN @give_up_after::interval END)
ON CONFLICT (endpoint_id) DO UPDATE SET policy = excluded.policy, give_up_after = excluded.give_up_after
