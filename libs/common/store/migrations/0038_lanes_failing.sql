CREATE INDEX CONCURRENTLY lanes_failing ON lanes (failing_since) WHERE failing_since > '-infinity' AND NOT deleted;
