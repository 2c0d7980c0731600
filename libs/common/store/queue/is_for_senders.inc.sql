-- Matches the endpoints that senders serve, which are all but pull endpoints.
kind <> 2
