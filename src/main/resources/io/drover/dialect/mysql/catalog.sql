-- MariaDB opens only the tables that a query's own constants name, and pushes nothing through a join.
-- So each query reads one view, and MySqlCatalog joins the rows.

-- name: schemas
SELECT DATABASE() AS schema_name

-- name: names
SELECT table_name FROM information_schema.tables
WHERE table_schema = :schema AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
ORDER BY CAST(table_name AS BINARY)

-- name: tables
SELECT table_name, table_comment, table_rows AS row_estimate, data_length AS byte_estimate, auto_increment
FROM information_schema.tables
WHERE table_schema = :schema AND table_name IN (:tables) AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')

-- name: columns
SELECT table_name, column_name, column_type, is_nullable, collation_name, column_default, extra, column_comment
  /*!80003 , srs_id */
FROM information_schema.columns
WHERE table_schema = :schema AND table_name IN (:tables)
ORDER BY ordinal_position

-- name: indexes
SELECT table_name, index_name, index_type, column_name, collation = 'D' AS is_descending, sub_part AS prefix_length,
  CASE WHEN index_name = 'PRIMARY' THEN 'PRIMARY'
       WHEN non_unique = 1 THEN 'LOOKUP'
       WHEN index_type = 'HASH' THEN 'UNIQUE_BY_DIGEST'
       ELSE 'UNIQUE' END AS index_role
FROM information_schema.statistics
WHERE table_schema = :schema AND table_name IN (:tables)
ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index

-- name: period_ends
SELECT table_name, column_name
FROM information_schema.columns
WHERE table_schema = :schema AND table_name IN (:tables) AND generation_expression = 'ROW END'

-- name: mysql_index_options
SELECT table_name, index_name, non_unique, is_visible = 'NO' AS is_invisible, column_name, sub_part AS prefix_length,
  collation = 'D' AS is_descending /*!80013 , expression */
FROM information_schema.statistics
WHERE table_schema = :schema AND table_name IN (:tables) AND index_type = 'BTREE'
ORDER BY index_name, seq_in_index

-- name: mariadb_index_options
SELECT table_name, index_name, 1 AS is_invisible
FROM information_schema.statistics
WHERE table_schema = :schema AND table_name IN (:tables) AND ignored = 'YES'

-- name: foreign_keys
SELECT constraint_name AS key_name, table_schema AS child_schema, table_name AS child_table,
  column_name AS child_column, referenced_table_schema AS parent_schema, referenced_table_name AS parent_table,
  referenced_column_name AS parent_column
FROM information_schema.key_column_usage
WHERE table_schema = :schema AND table_name IN (:tables) AND referenced_table_name IS NOT NULL
ORDER BY constraint_name, ordinal_position

-- name: actions
SELECT table_name, constraint_name, delete_rule, update_rule
FROM information_schema.referential_constraints
WHERE constraint_schema = :schema AND table_name IN (:tables)

-- name: children
SELECT constraint_schema AS child_schema, table_name AS child_table
FROM information_schema.referential_constraints
WHERE constraint_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
  AND unique_constraint_schema = :schema AND referenced_table_name IN (:tables)

-- name: mariadb_checks
SELECT table_name, constraint_name AS check_name, check_clause AS check_condition, 'YES' AS enforced
FROM information_schema.check_constraints
WHERE constraint_schema = :schema AND table_name IN (:tables)
ORDER BY constraint_name

-- name: mysql_checks
SELECT t.table_name, c.constraint_name AS check_name, c.check_clause AS check_condition, t.enforced
FROM information_schema.table_constraints t
JOIN information_schema.check_constraints c
  ON c.constraint_schema = t.constraint_schema AND c.constraint_name = t.constraint_name
WHERE t.table_schema = :schema AND t.table_name IN (:tables) AND t.constraint_type = 'CHECK'
ORDER BY c.constraint_name

-- name: triggers
SELECT event_object_table AS table_name, CONCAT('trigger ', trigger_name) AS description
FROM information_schema.triggers
WHERE event_object_schema = :schema AND event_object_table IN (:tables)

-- name: special_indexes
SELECT table_name,
  CONCAT(IF(index_type = 'FULLTEXT', 'full-text', LOWER(index_type)), ' index ', index_name) AS description
FROM information_schema.statistics
WHERE table_schema = :schema AND table_name IN (:tables) AND index_type NOT IN ('BTREE', 'HASH')

-- name: table_options
SELECT table_name, CONCAT_WS(', ',
  IF(create_options LIKE '%partitioned%', 'partitioning', NULL),
  IF(table_type = 'SYSTEM VERSIONED', 'system versioning', NULL),
  IF(engine <> 'InnoDB', CONCAT('storage engine ', engine), NULL)) AS description
FROM information_schema.tables
WHERE table_schema = :schema AND table_name IN (:tables)
  AND (create_options LIKE '%partitioned%' OR table_type = 'SYSTEM VERSIONED' OR engine <> 'InnoDB')

-- name: default_encryption
SELECT default_encryption FROM information_schema.schemata WHERE schema_name = :schema

-- name: column_options
SELECT table_name, CONCAT(CONCAT_WS(' ',
    IF(column_default LIKE 'nextval(%', CONCAT('DEFAULT ', column_default), NULL),
    IF(extra LIKE '%on update%', 'ON UPDATE CURRENT_TIMESTAMP', NULL),
    IF(extra LIKE '%INVISIBLE%', 'INVISIBLE', NULL)), ' of ', column_name) AS description
FROM information_schema.columns
WHERE table_schema = :schema AND table_name IN (:tables)
  AND (column_default LIKE 'nextval(%' OR extra LIKE '%on update%' OR extra LIKE '%INVISIBLE%')

-- name: grants
SELECT table_name, CONCAT('grant to ', grantee) AS description
FROM information_schema.table_privileges
WHERE table_schema = :schema AND table_name IN (:tables)
UNION ALL
SELECT table_name, CONCAT('grant to ', grantee)
FROM information_schema.column_privileges
WHERE table_schema = :schema AND table_name IN (:tables)

-- name: others
SELECT CONCAT('view ', CONVERT(table_name USING utf8mb4)) AS description
FROM information_schema.tables
WHERE table_schema = :schema AND table_type = 'VIEW'
UNION ALL
SELECT CONVERT(CONCAT(LOWER(routine_type), ' ', routine_name) USING utf8mb4)
FROM information_schema.routines
WHERE routine_schema = :schema
UNION ALL
SELECT CONCAT('event ', CONVERT(event_name USING utf8mb4))
FROM information_schema.events
WHERE event_schema = :schema

-- name: sequences
SELECT table_name AS sequence_name FROM information_schema.tables
WHERE table_schema = :schema AND table_type = 'SEQUENCE'
ORDER BY table_name

-- name: databases
SELECT schema_name AS name FROM information_schema.schemata

-- name: named_tables
SELECT table_schema AS schema_name, table_name AS name, 'table' AS kind, engine AS detail
FROM information_schema.tables
WHERE table_schema = :schema AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')

-- name: named_views
SELECT table_schema AS schema_name, table_name AS name, 'view' AS kind, view_definition AS detail
FROM information_schema.views
WHERE table_schema = :schema

-- name: named_routines
SELECT routine_schema AS schema_name, routine_name AS name, 'routine' AS kind, routine_definition AS detail
FROM information_schema.routines
WHERE routine_schema = :schema
