package catalog

// pathRank is where a schema stands in the text of the search path, since the demo has no arrays.
const pathRank = `strpos(CAST(to_json(current_schemas(true)) AS text), CAST(to_json(CAST(table_schema AS text)) AS text))`

// informationSchema is standard SQL, which suits the demo's SQLite too. It has
// no comments, estimates, indexes or materialized views, and lists only what the role may use.
var informationSchema = dialect{
	onPath: pathRank + ` > 0`,

	tables: `SELECT table_schema, table_name, 0 AS position,
  CASE table_type WHEN 'VIEW' THEN 'view' WHEN 'FOREIGN' THEN 'foreign table' ELSE 'table' END AS kind,
  ` + pathRank + ` AS path_rank,
  NULL AS estimate, NULL AS description
FROM information_schema.tables`,

	columns: `SELECT table_schema, table_name, ordinal_position AS position, column_name,
  CASE WHEN domain_name IS NOT NULL THEN CAST(domain_name AS text)
    WHEN data_type = 'ARRAY' THEN substr(udt_name, 2) || '[]'
    WHEN data_type = 'USER-DEFINED' THEN CAST(udt_name AS text)
    WHEN data_type = 'numeric' THEN data_type || coalesce('(' || numeric_precision || ',' || numeric_scale || ')', '')
    ELSE data_type || coalesce('(' || character_maximum_length || ')', '') END AS type,
  CASE is_nullable WHEN 'NO' THEN 'true' END AS not_null, column_default, NULL AS description
FROM information_schema.columns`,

	// A role that may only SELECT sees a key's columns, but not its kind. Foreign keys of
	// two tables may share a name, which leaves no way to tell what each refers to.
	keys: `SELECT k.table_schema, k.table_name, k.ordinal_position AS position, k.constraint_name, c.constraint_type, k.column_name,
  t.table_schema AS to_schema, t.table_name AS to_table, t.column_name AS to_column, NULL AS not_valid
FROM information_schema.key_column_usage k
  LEFT JOIN information_schema.table_constraints c
    ON c.table_schema = k.table_schema AND c.table_name = k.table_name AND c.constraint_name = k.constraint_name
  LEFT JOIN (
    SELECT constraint_schema, constraint_name, min(unique_constraint_schema) AS to_schema, min(unique_constraint_name) AS to_name
    FROM information_schema.referential_constraints GROUP BY 1, 2
    HAVING count(DISTINCT unique_constraint_schema || '.' || unique_constraint_name) = 1
  ) r ON r.constraint_schema = k.constraint_schema AND r.constraint_name = k.constraint_name
  LEFT JOIN information_schema.key_column_usage t
    ON t.constraint_schema = r.to_schema AND t.constraint_name = r.to_name
    AND t.ordinal_position = k.position_in_unique_constraint AND t.position_in_unique_constraint IS NULL`,

	details: `SELECT table_schema, table_name, 0 AS position, 'definition' AS heading, NULL AS name, view_definition AS definition
FROM information_schema.views WHERE view_definition IS NOT NULL`,

	functions: `SELECT DISTINCT routine_name FROM information_schema.routines WHERE routine_schema <> 'information_schema' ORDER BY 1`,
}
