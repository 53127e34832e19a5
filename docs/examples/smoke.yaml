# yaml-language-server: $schema=../suite.schema.json
# Passes with: peekq check --demo docs/examples/smoke.yaml
vars:
  site: Zürich # try --var 'site=Lyon, FR', and then --var site=Oslo

checks:
  - name: exact answer
    sql: SELECT 6 * 7 AS n
    expect: {values: [[42]]}

  - name: sensors are well formed
    sql: SELECT id, name, unit, active FROM sensors
    expect:
      rows: {min: 5, max: 50}
      columns: {id: int4, name: text, unit: text, active: bool}
      each:
        id: {not_null: true, unique: true, min: 1}
        name: {matches: '^\S.*\S$'}
        unit: {in: [°C, "%RH", hPa, ppm, dB]}

  - name: every sensor of the site reports
    file: readings_per_sensor.sql
    params: ["${site}"]
    expect:
      columns: [name, readings, latest]
      each:
        readings: {min: 500}
        latest: {min: 2026-03-21} # on live data: {max_age: 10m}
      served_by: primary
      within: 30s

  - name: every measurement is plausible
    table: measurements # the server judges all 4,032 rows
    expect:
      rows: {min: 1000}
      each:
        id: {not_null: true, unique: true}
        sensor_id: {references: sensors.id}
        value: {gt: -50, lt: 2000}
      always:
        - recorded_at >= '2026-03-01'

  - name: no spare sensor reports
    table: measurements
    where: sensor_id IN (SELECT id FROM sensors WHERE NOT active)
    severity: warn
    expect: {rows: 0}

  - name: writes are refused
    sql: DELETE FROM sensors WHERE false
    expect: {error_code: 25006}
