-- The standard's views, with the values that PostgreSQL would give, made from SQLite's own catalogue.
ATTACH ':memory:' AS information_schema;

CREATE TABLE information_schema.schemata AS
SELECT 'demo' AS catalog_name, 'public' AS schema_name;

CREATE TABLE information_schema.tables AS
SELECT 'demo' AS table_catalog, 'public' AS table_schema, name AS table_name, 'BASE TABLE' AS table_type
FROM main.sqlite_schema WHERE type = 'table' ORDER BY name;

CREATE TABLE information_schema.columns AS
SELECT table_catalog, table_schema, table_name, c.name AS column_name, c.cid + 1 AS ordinal_position,
  c.dflt_value AS column_default, iif(c."notnull" OR c.pk, 'NO', 'YES') AS is_nullable,
  iif(c.type = 'TIMESTAMPTZ', 'timestamp with time zone', lower(c.type)) AS data_type,
  NULL AS character_maximum_length,
  CASE c.type WHEN 'INTEGER' THEN 32 WHEN 'BIGINT' THEN 64 WHEN 'DOUBLE PRECISION' THEN 53 END AS numeric_precision,
  iif(c.type IN ('INTEGER', 'BIGINT'), 0, NULL) AS numeric_scale,
  NULL AS domain_name,
  CASE c.type WHEN 'INTEGER' THEN 'int4' WHEN 'BIGINT' THEN 'int8' WHEN 'DOUBLE PRECISION' THEN 'float8' WHEN 'BOOLEAN' THEN 'bool'
    ELSE lower(c.type) END AS udt_name
FROM information_schema.tables, pragma_table_info(table_name, 'main') c;

CREATE TABLE information_schema.key_column_usage AS
SELECT 'public' AS constraint_schema, table_name || '_pkey' AS constraint_name, table_schema, table_name,
  c.name AS column_name, c.pk AS ordinal_position, NULL AS position_in_unique_constraint
FROM information_schema.tables, pragma_table_info(table_name, 'main') c WHERE c.pk
UNION ALL
SELECT 'public', table_name || '_' || f."from" || '_fkey', table_schema, table_name, f."from", f.seq + 1, f.seq + 1
FROM information_schema.tables, pragma_foreign_key_list(table_name, 'main') f;

CREATE TABLE information_schema.table_constraints AS
SELECT DISTINCT constraint_schema, constraint_name, table_schema, table_name,
  iif(position_in_unique_constraint IS NULL, 'PRIMARY KEY', 'FOREIGN KEY') AS constraint_type
FROM information_schema.key_column_usage;

CREATE TABLE information_schema.referential_constraints AS
SELECT 'public' AS constraint_schema, table_name || '_' || f."from" || '_fkey' AS constraint_name,
  'public' AS unique_constraint_schema, f."table" || '_pkey' AS unique_constraint_name
FROM information_schema.tables, pragma_foreign_key_list(table_name, 'main') f;

-- For a foreign key, these are the columns that it refers to.
CREATE TABLE information_schema.constraint_column_usage AS
SELECT k.table_schema, k.table_name, k.column_name, c.constraint_schema, c.constraint_name
FROM information_schema.table_constraints c
  LEFT JOIN information_schema.referential_constraints r USING (constraint_name)
  JOIN information_schema.key_column_usage k ON k.constraint_name = coalesce(r.unique_constraint_name, c.constraint_name);

CREATE TABLE information_schema.views (table_schema TEXT, table_name TEXT, view_definition TEXT);

CREATE TABLE information_schema.routines AS
SELECT DISTINCT 'public' AS routine_schema, name AS routine_name, 'FUNCTION' AS routine_type
FROM pragma_function_list WHERE name GLOB '[a-z]*' AND name NOT GLOB 'as_*' AND name NOT IN ('add_interval', 'divide') ORDER BY name;
