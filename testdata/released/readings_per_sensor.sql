-- One row for each active sensor at a site, even if it has never reported.
SELECT s.name, count(m.id) AS readings, max(m.recorded_at) AS latest
FROM sensors s
LEFT JOIN measurements m ON m.sensor_id = s.id
WHERE s.location = $1 AND s.active
GROUP BY s.name
