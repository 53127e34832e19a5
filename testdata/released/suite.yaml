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

  - name: no measurement lacks its sensor
    sql: |
      SELECT m.id
      FROM measurements m LEFT JOIN sensors s ON s.id = m.sensor_id
      WHERE s.id IS NULL
    expect: {rows: 0}

  - name: there are plenty of measurements
    sql: SELECT id FROM measurements
    limit: 1000
    expect:
      outcome: [complete, truncated]
      rows: {min: 1000}

  - name: writes are refused
    sql: DELETE FROM sensors WHERE false
    expect: {error_code: 25006}
