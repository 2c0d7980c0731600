UPDATE sightings SET fault = @fault::text, fault_at = now() WHERE service = @service::text
