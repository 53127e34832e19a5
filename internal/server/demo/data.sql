-- Sorts spill to memory, which is bounded, and never to a file.
PRAGMA temp_store = memory;

CREATE TABLE sensors (
  id           INTEGER PRIMARY KEY,
  name         TEXT NOT NULL,
  location     TEXT,
  unit         TEXT NOT NULL,
  active       BOOLEAN NOT NULL,
  installed_at TIMESTAMPTZ COLLATE instant NOT NULL,
  metadata     JSONB COLLATE jsonb
);

INSERT INTO sensors VALUES
  (1, 'boiler',      'Lyon, FR',  '°C',  true,  '2024-05-14T08:30:00.000Z', '{"model":"TH-200","floor":-1,"tags":["heating","critical"]}'),
  (2, 'cold room',   'Lyon, FR',  '°C',  true,  '2024-05-14T09:10:00.000Z', '{"model":"TH-200","floor":0,"alarm":{"above":8.0}}'),
  (3, 'greenhouse',  'Zürich',    '%RH', true,  '2024-11-02T13:00:00.000Z', '{"model":"HM-31","floor":0,"tags":[]}'),
  (4, 'roof',        'Zürich',    'hPa', true,  '2025-01-20T07:45:00.000Z', '{"model":"BP-9","floor":6,"tags":["outdoor"]}'),
  (5, 'server rack', '東京',      '°C',  true,  '2025-03-03T00:15:00.000Z', '{"model":"TH-300","floor":2,"serial":81234567890123457}'),
  (6, 'R&D <lab>',   'São Paulo', 'ppm', true,  '2025-06-30T16:20:00.000Z', '{"model":"CO-7","floor":1,"tags":["air"]}'),
  (7, 'loading dock', '',         'dB',  true,  '2025-09-09T11:05:00.000Z', '{}'),
  (8, 'portable',    NULL,        '°C',  true,  '2026-01-12T10:00:00.000Z', NULL),
  (9, 'spare',       NULL,        '°C',  false, '2026-02-27T15:40:00.000Z', NULL);

CREATE TABLE measurements (
  id          BIGINT PRIMARY KEY,
  sensor_id   INTEGER NOT NULL REFERENCES sensors,
  recorded_at TIMESTAMPTZ COLLATE instant NOT NULL,
  value       DOUBLE PRECISION NOT NULL
) WITHOUT ROWID;

-- Each active sensor reports hourly for three weeks: a daily swing around its
-- usual level, with noise. Integer arithmetic gives the same digits everywhere.
WITH RECURSIVE
  hours (hour) AS (VALUES (0) UNION ALL SELECT hour + 1 FROM hours WHERE hour < 21 * 24 - 1),
  clock (hour, prefix) AS MATERIALIZED (
    SELECT hour, strftime('%Y-%m-%dT%H:', '2026-03-01', hour || ' hours') FROM hours),
  levels (sensor, minute, hundredths, swing) AS (VALUES
    (1, '00:00.000Z', 6400, 60), (2, '05:00.000Z', 350, 8), (3, '10:00.000Z', 5800, 120), (4, '15:00.000Z', 101100, 25),
    (5, '20:00.000Z', 2350, 20), (6, '25:00.000Z', 42000, 2500), (7, '30:00.000Z', 4300, 210), (8, '35:00.000Z', -450, 90))
INSERT INTO measurements
SELECT hour * 8 + sensor, sensor, prefix || minute,
  (hundredths + swing * (12 - abs(hour % 24 - 12)) + (hour * hour + sensor) * 2654435761 % 1000003 % (3 * swing)) / 100.0
FROM clock CROSS JOIN levels;
