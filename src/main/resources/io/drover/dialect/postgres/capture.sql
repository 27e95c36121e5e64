-- Row triggers run with their owner's rights. Setting search_path would cost each row, so they name every type and
-- function with its schema, and use no operator. They read the row in a block of their own, which writes nothing and so
-- takes no transaction id: a column that was dropped, renamed or given an unrelated type then fails no write.
--
-- In `patiently`, the first lock blocks no writer, and waits long enough for the server to cancel an autovacuum.

-- name: shadow
CREATE TABLE :shadow (
  :columns,
  operation char(1),
  operation_time timestamptz DEFAULT clock_timestamp(),
  cdc_batch bigint DEFAULT txid_current():image_columns
);
CREATE INDEX ON :shadow (cdc_batch);
ALTER TABLE :shadow REPLICA IDENTITY FULL

-- name: image_columns
,
  cdc_id bigint DEFAULT (pg_current_wal_insert_lsn() - '0/0')::bigint,
  cdc_shape bigint DEFAULT 0

-- name: function
CREATE OR REPLACE FUNCTION :function() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS :body;
REVOKE ALL ON FUNCTION :function() FROM PUBLIC;
ALTER FUNCTION :function() OWNER TO :owner;
GRANT INSERT ON :shadow TO :owner

-- name: trigger
CREATE TRIGGER :name :timing ON :table FOR EACH :unit EXECUTE FUNCTION :function();
      ALTER TABLE :table ENABLE ALWAYS TRIGGER :name

-- name: insert
DECLARE
  :declare_new :declare_shape
BEGIN
  :read_new
  :log_insert
  RETURN NULL;
END

-- name: update
DECLARE
  :declare_old
  :declare_new :declare_shape
BEGIN
  :read_both
  IF pg_catalog.record_image_eq(ROW(:old_key), ROW(:new_key)) THEN
    :log_update
  ELSE
    :log_departure
    :log_insert
  END IF;
  RETURN NULL;
END

-- name: delete
DECLARE
  :declare_old :declare_shape
BEGIN
  :read_old
  :log_delete
  RETURN NULL;
END

-- name: truncate
DECLARE
  :declare_old :declare_shape
  gone pg_catalog.record;
BEGIN
  FOR gone IN EXECUTE pg_catalog.format('SELECT * FROM :only %I.%I', TG_TABLE_SCHEMA, TG_TABLE_NAME) LOOP
  :read_gone
  :log_delete
  END LOOP;
  RETURN NULL;
END

-- name: read
BEGIN
    :assignments
  EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception THEN
    :otherwise
  END;

-- name: assignment
:variable := CASE WHEN ':oid'::pg_catalog.regclass IS NOT NULL THEN :field END;

-- name: still_current
EXECUTE pg_catalog.format('SELECT FROM ONLY %I.%I WHERE ctid OPERATOR(pg_catalog.=) $1', TG_TABLE_SCHEMA, TG_TABLE_NAME)
      USING NEW.ctid;
    GET DIAGNOSTICS FOUND = ROW_COUNT;
    shape := CASE WHEN FOUND THEN shape ELSE 0 END;

-- name: patiently
DECLARE
  patience text := current_setting('lock_timeout');
  deadline timestamptz := clock_timestamp() + nullif(patience, '0')::interval;
BEGIN
  LOCK TABLE :table IN SHARE UPDATE EXCLUSIVE MODE;
  LOOP
    BEGIN
      SET LOCAL lock_timeout = '100ms';
      :statement;
      EXIT;
    EXCEPTION WHEN lock_not_available THEN
      IF clock_timestamp() > deadline THEN RAISE; END IF;
      PERFORM pg_sleep(0.2 + random() / 2);
    END;
  END LOOP;
  PERFORM set_config('lock_timeout', patience, true);
END

-- name: drop_shadow
DECLARE
  orphan regprocedure;
BEGIN
  FOR orphan IN
    SELECT p.oid FROM pg_proc p
    WHERE proname ~ '^drover_.*_[0-9a-f]{8}$' AND strpos(prosrc, :mention) > 0
      AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgfoid = p.oid)
  LOOP
    EXECUTE 'DROP FUNCTION ' || orphan;
  END LOOP;
  DROP TABLE :shadow;
END

-- name: tables
SELECT n.nspname AS schema_name, c.relname AS table_name, c.oid, c.relkind = 'p' AS is_partitioned,
  c.relpersistence = 'u' AS is_unlogged, pg_get_userbyid(c.relowner) AS owner,
  pg_has_role(c.relowner, 'USAGE') AS is_owned,
  has_schema_privilege(n.oid, 'CREATE')
    AND (has_schema_privilege(c.relowner, n.oid, 'CREATE') OR current_setting('is_superuser')::boolean) AS may_create,
  pg_is_in_recovery() AS is_standby,
  EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND NOT indimmediate) AS defers_uniqueness,
  CASE c.relkind WHEN 'p' THEN (
    SELECT md5(string_agg(leaf.oid || ':' || leaf.relfilenode, ',' ORDER BY leaf.oid))
    FROM unnest(:family) AS member JOIN pg_class leaf ON leaf.oid = member)
  ELSE c.relfilenode::text END AS storage
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE (n.nspname, c.relname) IN (VALUES :names) AND c.relkind IN ('r', 'p')

-- name: family
ARRAY(
      WITH RECURSIVE tree (id) AS (SELECT c.oid UNION ALL SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = id)
      SELECT id FROM tree)

-- name: triggers
SELECT n.nspname AS schema_name, c.relname AS table_name, t.tgname AS trigger_name,
  fn.nspname AS function_schema, f.proname AS function_name, f.prosrc AS body,
  encode(t.tgargs, 'escape') AS arguments, copies.is_enabled, concat_ws('/', t.oid, f.xmin, copies.version) AS version
FROM pg_trigger t
JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_proc f ON f.oid = t.tgfoid JOIN pg_namespace fn ON fn.oid = f.pronamespace,
LATERAL (
  SELECT bool_and(tgenabled IN ('O', 'A')) AS is_enabled, md5(string_agg(xmin::text, ',' ORDER BY oid)) AS version
  FROM pg_trigger
  WHERE tgname = t.tgname AND tgrelid = ANY (CASE c.relkind WHEN 'p' THEN :family ELSE ARRAY[c.oid] END)
) AS copies
WHERE n.nspname IN (:schemas) AND NOT t.tgisinternal
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_trigger'::regclass AND objid = t.oid AND deptype = 'P')
ORDER BY 1, 2, 3

-- name: history
SELECT (pg_control_system()).system_identifier || '.' || (pg_control_checkpoint()).timeline_id AS history

-- name: horizon
SELECT (:history) AS history, txid_current_snapshot() AS snapshot,
  (SELECT max(cdc_batch) FROM :shadow) AS newest,
  (SELECT cdc_batch FROM :shadow WHERE cdc_batch >= :from ORDER BY cdc_batch OFFSET :rows LIMIT 1) AS cut,
  EXISTS (SELECT FROM pg_attribute WHERE attrelid = :name::regclass AND attname = 'cdc_shape') AS has_images

-- name: adopt_foreign_rows
UPDATE :shadow SET cdc_batch = txid_current() WHERE cdc_batch >= txid_snapshot_xmax(txid_current_snapshot())

-- name: forget_images
UPDATE :shadow SET cdc_shape = 0 WHERE cdc_shape <> 0

-- name: purge
DELETE FROM :shadow WHERE ctid = ANY (ARRAY(SELECT ctid FROM :shadow WHERE :condition ORDER BY cdc_batch LIMIT :rows))

-- name: open_writes
SELECT 1 AS found
FROM pg_catalog.pg_locks
WHERE relation = CAST(:shadow AS regclass) AND mode = 'RowExclusiveLock'
  AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())
