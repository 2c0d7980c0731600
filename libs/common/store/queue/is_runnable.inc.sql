-- Matches the endpoints that a sender could lease from now, holds aside. The last two conditions
-- are those of the index lanes_runnable, which leaves out pull endpoints.
run_at <= now() AND run_at < 'infinity' AND {{queue/is_for_senders}}
