-- A trigger runs with its definer's rights and with the sql_mode of the session that created it. The server gives the
-- application its own LAST_INSERT_ID() and row count back when a trigger ends.
-- Shadow rows go in by INSERT ... VALUES alone: INSERT ... SELECT may hold the shadow table's AUTO-INC lock until the
-- application's statement ends.
-- A dump keeps a trigger's text as it was written, so the text names the trigger's own database nowhere.

-- name: shadow
CREATE TABLE :shadow (
  :columns,
  `operation` char(1) CHARACTER SET ascii NOT NULL,
  `operation_time` timestamp(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6),
  `cdc_id` bigint NOT NULL AUTO_INCREMENT,
  `cdc_batch` bigint NOT NULL DEFAULT :unstamped,
  PRIMARY KEY (`cdc_id`),
  KEY `cdc_batch` (`cdc_batch`, `cdc_id`)
):options

-- name: trigger
:moment ON :table FOR EACH ROW
BEGIN
  -- A change that cannot be logged is a gap for Drover, and no error for the application.
  DECLARE EXIT HANDLER FOR SQLEXCEPTION :record_gap
  :body
END

-- name: gap_trigger
BEFORE INSERT ON :gaps FOR EACH ROW
BEGIN
  -- LOCK TABLES opens a table once for each trigger that names it, and MariaDB may then refuse to write to it (error
  -- 1442). So only this trigger has the shadow table opened, for all the triggers that name this gap table.
  IF FALSE THEN
    INSERT INTO :shadow () VALUES ();
  END IF;
END

-- name: record_gap_without_opening
BEGIN
  -- The server takes this name for a temporary table's, and leaves opening it to the trigger of the gap table.
  IF FALSE THEN
    CREATE TEMPORARY TABLE :shadow (unused int);
  END IF;
  :record_gap
END;

-- name: record_gap
BEGIN
  DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN END;
  INSERT INTO :gaps (`operation`, `cause`) VALUES ('G', ':cause');
END;

-- name: in_original
-- A copy of this database under another name has no cascade into the other database.
IF DATABASE() = :database THEN
  :body
END IF;

-- name: update
IF :same_key THEN
  :updated
ELSE
  :deleted
  :inserted
END IF;

-- name: log
INSERT INTO :shadow (`operation`, :columns) VALUES (:operation, :values);

-- name: log_image
BEGIN
  -- If a column was dropped or retyped, the key alone is logged.
  DECLARE EXIT HANDLER FOR SQLEXCEPTION
    :key
  :image
END;

-- name: cascade
IF @@foreign_key_checks AND (:changed) THEN BEGIN
  -- Cascades fire no triggers, so this walks the rows that they are about to reach, depth first.
  DECLARE step int DEFAULT 1;
  DECLARE locked, variant bigint;
  :declarations
  -- A trigger may not run FOR UPDATE on a table that the application's statement uses. But the server opens a table
  -- once for each alias, in the strongest mode named, so these lines make the shared locks below exclusive.
  IF FALSE THEN
    :exclusive
  END IF;
  WHILE step > 0 DO
    CASE step
    :steps
    END CASE;
  END WHILE;
END; END IF;

-- name: exclusive
SELECT 1 INTO locked FROM :table AS drover_row FOR UPDATE;

-- name: cursor
DECLARE :cursor CURSOR FOR
  SELECT :columns FROM :child AS drover_row WHERE :references LOCK IN SHARE MODE;

-- name: step
WHEN :open THEN BEGIN
  -- A table or column that is gone may only have been renamed, and still cascade.
  DECLARE EXIT HANDLER FOR 1054, 1146, 1267 :record_gap
  DECLARE CONTINUE HANDLER FOR 1176 BEGIN END;
  SET step = :next;
  IF :condition THEN
    -- A new child would have to lock its parent's entry in this index.
    SELECT COUNT(*) INTO locked FROM :parent AS drover_row :index WHERE :referenced LOCK IN SHARE MODE;
    OPEN :cursor;
    SET step = :fetch;
  END IF;
END;
WHEN :fetch THEN BEGIN
  DECLARE EXIT HANDLER FOR NOT FOUND BEGIN CLOSE :cursor; SET step = :next; END;
  FETCH :cursor INTO :variables;
  :actions
END;

-- name: log_variants
SET variant = 0;
WHILE variant < :variants DO
  :log
  SET variant = variant + 1;
END WHILE;

-- name: triggers
SELECT event_object_table AS table_name, trigger_name, action_statement, CONCAT(created) AS created
FROM information_schema.triggers
WHERE event_object_schema = :schema

-- name: definers
SELECT event_object_table AS table_name, definer, action_statement
FROM information_schema.triggers
WHERE event_object_schema = :schema AND trigger_name LIKE 'drover%' AND action_timing = 'AFTER'

-- name: gap_tables
SELECT table_name, UNIX_TIMESTAMP(create_time) AS created
FROM information_schema.tables
WHERE table_schema = :schema AND table_name LIKE 'drover%gaps'

-- name: trigger_schemas
SELECT DISTINCT trigger_schema AS schema_name FROM information_schema.triggers WHERE trigger_name LIKE 'drover%'

-- name: lock_holders
SELECT t.processlist_id AS session_id, t.processlist_user AS login, t.processlist_host AS origin,
  m.owner_event_id AS transaction_id, 1 AS is_certain
FROM performance_schema.metadata_locks m JOIN performance_schema.threads t ON t.thread_id = m.owner_thread_id
WHERE m.object_type = 'TABLE' AND m.object_schema = :schema AND m.object_name = :table AND m.lock_status = 'GRANTED'

-- name: open_transactions
SELECT p.id AS session_id, p.user AS login, p.host AS origin, CONCAT(x.trx_started) AS transaction_id
FROM information_schema.innodb_trx x JOIN information_schema.processlist p ON p.id = x.trx_mysql_thread_id
ORDER BY p.db <=> :schema DESC, x.trx_started

-- name: is_queueing
SELECT 1 AS found FROM information_schema.processlist WHERE id = :session AND state = 'Waiting for table metadata lock'

-- name: rules
SELECT table_name, constraint_name, unique_constraint_name, delete_rule, update_rule
FROM information_schema.referential_constraints
WHERE constraint_schema = :schema
  AND (delete_rule IN ('CASCADE', 'SET NULL') OR update_rule IN ('CASCADE', 'SET NULL'))

-- name: parts
SELECT table_name, constraint_name, column_name, referenced_table_schema, referenced_table_name, referenced_column_name
FROM information_schema.key_column_usage
WHERE table_schema = :schema AND table_name IN (:tables) AND referenced_table_name IS NOT NULL
ORDER BY ordinal_position

-- name: columns
SELECT table_name, column_name, column_type, collation_name
FROM information_schema.columns
WHERE table_schema = :schema AND table_name IN (:tables)

-- name: oldest
SELECT MIN(cdc_id) AS low, MAX(cdc_id) AS high
FROM (SELECT cdc_id :unstamped AND cdc_id <= :newest ORDER BY cdc_id LIMIT :rows) oldest

-- name: stamp
UPDATE :shadow FORCE INDEX (PRIMARY) SET cdc_batch = :batch
WHERE cdc_id BETWEEN :low AND :high AND cdc_batch = :none
LIMIT :rows

-- name: purge
DELETE :shadow
FROM (SELECT cdc_id FROM :shadow FORCE INDEX (cdc_batch) WHERE :condition LIMIT :rows FOR UPDATE :skip) taken
STRAIGHT_JOIN :shadow FORCE INDEX (PRIMARY) ON :shadow.cdc_id = taken.cdc_id
