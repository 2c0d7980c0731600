UPDATE migrations SET checksum = @checksum::text WHERE name = @name::text
