-- An endpoint's patterns. One that has channels keeps them where the first release does not look.
coalesce(channel_types, types)
