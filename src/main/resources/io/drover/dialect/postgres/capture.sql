-- Triggers run with their owner's rights. Setting search_path would cost each row, so they name every type, function
-- and operator with its schema. Their declarations name no table, so they compile whatever has been renamed or dropped.
-- A handler around the INSERT would take a transaction id for each row. So a block that writes nothing first checks
-- that the INSERT will work, and locks the shadow table so that this stays true. If it will not, a gap is recorded.
--
-- In `patiently`, the first lock blocks no writer, and waits long enough for the server to cancel an autovacuum. The
-- statement queues for its lock only if all the writers that it met in the last attempt have ended since.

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

-- name: allow_images
-- Adding the column with its final default would rewrite the table.
ALTER TABLE :shadow ADD cdc_id bigint DEFAULT 0, ADD cdc_shape bigint DEFAULT 0;
      ALTER TABLE :shadow ALTER cdc_id SET DEFAULT (pg_current_wal_insert_lsn() - '0/0')::bigint

-- name: function
CREATE OR REPLACE FUNCTION :function() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS :body;
REVOKE ALL ON FUNCTION :function() FROM PUBLIC;
ALTER FUNCTION :function() OWNER TO :owner;
GRANT INSERT ON :shadow, :gaps TO :owner

-- name: trigger
CREATE TRIGGER :name :timing ON :table FOR EACH :unit EXECUTE FUNCTION :function()

-- name: fire_always
ALTER TABLE :table ENABLE ALWAYS TRIGGER :name

-- name: drop_function
-- A table that has moved to another schema shares its functions with the table that has taken its place.
      IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgfoid = CAST(:signature AS regprocedure)) THEN
        DROP FUNCTION :function;
      END IF

-- name: row_trigger
-- Column types :types
DECLARE
  has_key boolean;
  same_key boolean; :declare_image
BEGIN
  BEGIN
    LOCK TABLE ONLY :shadow IN ROW EXCLUSIVE MODE;
    :check_key
  EXCEPTION WHEN OTHERS THEN
    has_key := FALSE;
  END;
  IF has_key THEN
    :log_image
    :log_key
  ELSE
    :record_gap
  END IF;
  RETURN NULL;
END

-- name: log_image
BEGIN
      :check_image
    EXCEPTION WHEN OTHERS THEN
      has_image := FALSE;
    END;
    IF has_image THEN
      :log
      RETURN NULL;
    END IF;

-- name: log_update
IF same_key THEN
      :updated
    ELSE
      :deleted
      :inserted
    END IF;

-- name: truncate
BEGIN
  :record_gap
  RETURN NULL;
END

-- name: record_gap
DECLARE
      -- A transaction needs one row. The gap table may have moved, but only the owner's counts in another schema.
      marker pg_catalog.text := pg_catalog.concat('drover.gap_', TG_RELID);
      gaps pg_catalog.regclass;
    BEGIN
      IF pg_catalog.texteq(pg_catalog.current_setting(marker, TRUE), 'on') IS NOT TRUE THEN
        SELECT c.oid INTO gaps
        FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON pg_catalog.oideq(n.oid, c.relnamespace)
        WHERE c.relname OPERATOR(pg_catalog.=) :gaps_name
          AND pg_catalog.nameeq(pg_catalog.pg_get_userbyid(c.relowner), CURRENT_USER)
        ORDER BY pg_catalog.nameeq(n.nspname, TG_TABLE_SCHEMA) DESC, pg_catalog.nameeq(n.nspname, :schema_name) DESC
        LIMIT 1;
        EXECUTE pg_catalog.format('INSERT INTO %s (operation, cause) VALUES (''G'', %L)',
          COALESCE(gaps, pg_catalog.to_regclass(:gaps_path)), TG_OP);
        PERFORM pg_catalog.set_config(marker, 'on', TRUE);
      END IF;
    EXCEPTION WHEN OTHERS THEN
      NULL;
    END;

-- name: fits
pg_catalog.oideq(pg_catalog.pg_typeof((CAST(NULL AS :shadow)).:column),
        pg_catalog.pg_typeof(CASE WHEN TRUE THEN :field ELSE (CAST(NULL AS :shadow)).:column END))

-- name: may_insert
pg_catalog.has_table_privilege(:shadow_path::pg_catalog.regclass::pg_catalog.oid, 'INSERT')
      AND NOT pg_catalog.row_security_active(:shadow_path::pg_catalog.regclass::pg_catalog.oid)

-- name: replanned
CASE WHEN ':oid'::pg_catalog.regclass IS NOT NULL AND :shadow_path::pg_catalog.regclass IS NOT NULL THEN :value END

-- name: still_current
EXECUTE pg_catalog.format('SELECT FROM ONLY %I.%I WHERE ctid OPERATOR(pg_catalog.=) $1', TG_TABLE_SCHEMA, TG_TABLE_NAME)
      USING NEW.ctid;
    GET DIAGNOSTICS FOUND = ROW_COUNT;
    shape := CASE WHEN FOUND THEN shape ELSE 0 END;

-- name: patiently
DECLARE
  patience text := current_setting('lock_timeout');
  deadline timestamptz := clock_timestamp() + nullif(patience, '0')::interval;
  writers text[];
  earlier text[];
  pause float8 := 0.05;
BEGIN
  LOCK TABLE :table IN SHARE UPDATE EXCLUSIVE MODE;
  LOOP
    earlier := writers;
    writers := ARRAY(
      SELECT virtualtransaction FROM pg_locks
      WHERE granted AND mode = 'RowExclusiveLock' AND relation IN (
        SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'ShareUpdateExclusiveLock'));
    BEGIN
      PERFORM set_config('lock_timeout', CASE WHEN writers && coalesce(earlier, writers) THEN '1ms' ELSE '100ms' END, true);
      :statement;
      EXIT;
    EXCEPTION WHEN lock_not_available THEN
      IF clock_timestamp() > deadline THEN RAISE; END IF;
      PERFORM pg_sleep(pause);
      pause := 0.2 + random() / 2;
    END;
  END LOOP;
  PERFORM set_config('lock_timeout', patience, true);
END

-- name: brief_wait
SELECT set_config('lock_timeout', greatest(2000, 2 * setting::int)::text, true) FROM pg_settings WHERE name = 'deadlock_timeout'

-- name: blockers
SELECT coalesce(l.pid::text, 'of a prepared transaction') AS session_id, a.usename AS login,
  concat_ws(' at ', nullif(a.application_name, ''), host(a.client_addr)) AS origin, l.virtualtransaction AS transaction_id
FROM pg_locks l JOIN pg_class c ON c.oid = to_regclass(:table) LEFT JOIN pg_stat_activity a ON a.pid = l.pid
WHERE l.granted AND l.relation = ANY (:family)
  AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
ORDER BY l.mode = 'AccessShareLock', a.xact_start

-- name: share
DECLARE
  -- pg_dump needs to read every table, and a restore to own it. So Drover's tables go to the owner of the tables that
  -- they hold rows of. A role that can read those, and all else in the schema, can read Drover's too.
  origins oid[] := ARRAY(:origins);
  heir oid := (SELECT min(relowner) FROM pg_class WHERE oid = ANY (origins) HAVING count(DISTINCT relowner) = 1);
  own record;
  reader oid;
BEGIN
  FOR own IN SELECT oid::regclass AS name, relowner, relnamespace FROM pg_class
    WHERE oid IN (:tables) AND pg_has_role(relowner, 'USAGE')
  LOOP
    IF heir <> own.relowner AND pg_has_role(heir, 'USAGE') AND has_schema_privilege(heir, own.relnamespace, 'CREATE') THEN
      EXECUTE format('ALTER TABLE %s OWNER TO %s', own.name, heir::regrole);
    END IF;
    FOR reader IN
      SELECT id FROM (
        SELECT relowner FROM pg_class WHERE oid = ANY (origins)
        UNION SELECT grantee FROM pg_class, aclexplode(relacl) WHERE oid = ANY (origins)) candidate (id)
      WHERE CASE WHEN NOT has_table_privilege(id, own.name, 'SELECT') THEN NOT EXISTS (
        SELECT FROM pg_class c
        WHERE (c.oid = ANY (origins) OR c.relnamespace = own.relnamespace AND c.relname !~ '^(drover|cdc)_')
          AND CASE WHEN c.relkind IN ('r', 'p') THEN NOT has_table_privilege(id, c.oid, 'SELECT')
            OR c.relrowsecurity AND c.relowner <> id AND id NOT IN (SELECT oid FROM pg_roles WHERE rolbypassrls) END) END
    LOOP
      EXECUTE format('GRANT SELECT ON %s TO %s', own.name, CASE reader WHEN 0 THEN 'PUBLIC' ELSE reader::regrole::text END);
    END LOOP;
  END LOOP;
END

-- name: captured_tables
SELECT DISTINCT tgrelid FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid
    WHERE tgname ~ '^drover_.*_[0-9a-f]{8}$' AND NOT c.relispartition

-- name: copy_grants
DECLARE
  given record;
BEGIN
  FOR given IN SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS login
    FROM pg_class, aclexplode(relacl)
    WHERE oid = CAST(:shadow AS regclass) AND grantee <> relowner AND privilege_type IN ('SELECT', 'DELETE')
  LOOP
    EXECUTE format('GRANT %s ON %s TO %s', given.privilege_type, :gaps, given.login);
  END LOOP;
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

-- name: denied
-- Functions that belong to a former owner are about to be renewed, with the grants that they need.
SELECT w.schema_name, w.table_name, w.shadow_name, r.rolname AS owner, has_table_privilege(r.oid, s.oid, 'INSERT') AS may_insert
FROM (VALUES :names) AS w (schema_name, table_name, shadow_name)
JOIN pg_namespace n ON n.nspname = w.schema_name
JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = w.table_name
JOIN pg_class s ON s.relnamespace = n.oid AND s.relname = w.shadow_name
JOIN pg_roles r ON r.oid = c.relowner
WHERE (NOT has_table_privilege(r.oid, s.oid, 'INSERT')
    OR s.relrowsecurity AND NOT r.rolsuper AND NOT r.rolbypassrls
      AND (s.relforcerowsecurity OR NOT pg_has_role(r.oid, s.relowner, 'USAGE')))
  AND EXISTS (
    SELECT FROM pg_trigger t JOIN pg_proc f ON f.oid = t.tgfoid
    WHERE t.tgrelid = c.oid AND t.tgname ~ '^drover_' AND f.proowner = r.oid)

-- name: family
ARRAY(
      WITH RECURSIVE tree (id) AS (SELECT c.oid UNION ALL SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = id)
      SELECT id FROM tree)

-- name: triggers
SELECT n.nspname AS schema_name, c.relname AS table_name, t.tgname AS trigger_name,
  fn.nspname AS function_schema, f.proname AS function_name, f.prosrc AS body, pg_get_userbyid(f.proowner) AS owner,
  encode(t.tgargs, 'escape') AS arguments, copies.is_enabled, copies.fires_always,
  concat_ws('/', t.oid, f.xmin, copies.version) AS version
FROM pg_trigger t
JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_proc f ON f.oid = t.tgfoid JOIN pg_namespace fn ON fn.oid = f.pronamespace,
LATERAL (
  SELECT bool_and(tgenabled IN ('O', 'A')) AS is_enabled, bool_and(tgenabled = 'A') AS fires_always,
    md5(string_agg(xmin::text, ',' ORDER BY oid)) AS version
  FROM pg_trigger
  WHERE tgname = t.tgname AND tgrelid = ANY (CASE c.relkind WHEN 'p' THEN :family ELSE ARRAY[c.oid] END)
) AS copies
WHERE n.nspname IN (:schemas) AND NOT t.tgisinternal
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_trigger'::regclass AND objid = t.oid AND deptype = 'P')
ORDER BY 1, 2, 3

-- name: trigger_schemas
SELECT DISTINCT n.nspname AS schema_name
FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE t.tgname ~ '^drover_'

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
