-- Objects with an OID below 16384 came with the server, so every database has them.

-- name: schemas
SELECT nspname AS schema_name
FROM pg_namespace n
WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_namespace'::regclass AND objid = n.oid AND deptype = 'e')
ORDER BY 1

-- name: schemas_with
SELECT nspname AS schema_name FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE relname IN (:tables)
  AND ((has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'))
    OR EXISTS (SELECT FROM pg_namespace s WHERE s.nspname = :schema AND has_schema_privilege(c.relowner, s.oid, 'USAGE')))

-- name: names
SELECT c.relname AS table_name
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = :schema AND c.relkind IN ('r', 'p') AND NOT c.relispartition
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
ORDER BY 1

-- name: tables
SELECT c.relname AS table_name, obj_description(c.oid, 'pg_class') AS table_comment,
  c.relkind = 'r' AND c.relhassubclass AS is_inheritance_parent, size.row_estimate, size.byte_estimate
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
LATERAL (
  SELECT sum(greatest(reltuples::bigint, pg_stat_get_live_tuples(oid))) AS row_estimate,
    sum(pg_table_size(oid)) AS byte_estimate
  FROM pg_class
  WHERE relkind = 'r' AND oid = ANY (CASE c.relkind
    WHEN 'p' THEN ARRAY(SELECT relid::oid FROM pg_partition_tree(c.oid)) ELSE ARRAY[c.oid] END)
) size
WHERE n.nspname = :schema AND c.relname IN (:tables) AND c.relkind IN ('r', 'p')
ORDER BY 1

-- name: columns
SELECT c.relname AS table_name, a.attname AS column_name, format_type(base.oid, base.typmod) AS declaration,
  base.typtype = 'e' AS is_enum, NOT (a.attnotnull OR base.is_required) AS is_nullable,
  a.attgenerated <> '' AS is_computed, col_description(c.oid, a.attnum) AS column_comment,
  CASE WHEN a.attcollation <> base.typcollation THEN
    CASE WHEN l.collnamespace <> 'pg_catalog'::regnamespace THEN l.collnamespace::regnamespace || '.' ELSE '' END
      || quote_ident(l.collname) END AS collation_name,
  base.typname = 'citext' OR NOT l.collisdeterministic AS ignores_case, base.typname = 'bpchar' AS ignores_spaces,
  CASE WHEN a.attgenerated = '' THEN coalesce(pg_get_expr(d.adbin, c.oid), base.domain_default) END AS default_sql,
  d.oid IS NULL OR EXISTS (
    SELECT FROM pg_depend
    WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid AND refobjid >= 16384 AND refobjid <> c.oid
  ) AS default_has_dependency,
  s.seqincrement AS step, s.seqmin AS min_value, s.seqmax AS max_value, s.seqcycle AS cycles,
  -- Without the right to read its sequence, a counter continues after the column's last value.
  CASE
    WHEN s.seqrelid IS NULL THEN NULL
    WHEN has_sequence_privilege(s.seqrelid, 'SELECT') AND has_schema_privilege(sc.relnamespace, 'USAGE') THEN
      format('SELECT last_value::numeric + is_called::int * %s::numeric FROM %s', s.seqincrement, s.seqrelid::regclass)
    WHEN has_column_privilege(c.oid, a.attnum, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE')
      AND NOT row_security_active(c.oid) THEN
      format('SELECT coalesce(%s(%I)::numeric + %s, %s) FROM %s',
        CASE WHEN s.seqincrement > 0 THEN 'max' ELSE 'min' END, a.attname, s.seqincrement, s.seqstart, c.oid::regclass)
    ELSE format('SELECT %s::numeric', s.seqstart)
  END AS next_query
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
CROSS JOIN LATERAL (
  WITH RECURSIVE chain AS (
    SELECT oid, typname, typtype, typcollation, typbasetype, typtypmod, a.atttypmod AS typmod,
      typnotnull AS is_required, pg_get_expr(typdefaultbin, 0) AS domain_default
    FROM pg_type WHERE oid = a.atttypid
    UNION ALL
    SELECT t.oid, t.typname, t.typtype, t.typcollation, t.typbasetype, t.typtypmod, chain.typtypmod,
      chain.is_required OR t.typnotnull, chain.domain_default
    FROM chain, LATERAL (SELECT * FROM pg_type WHERE oid = chain.typbasetype LIMIT 1) t
    WHERE chain.typtype = 'd'
  )
  SELECT * FROM chain WHERE typtype <> 'd'
) base
LEFT JOIN pg_collation l ON l.oid = a.attcollation
LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
LEFT JOIN pg_sequence s ON s.seqrelid = CASE
  WHEN a.attidentity <> '' THEN (
    SELECT objid FROM pg_depend
    WHERE refclassid = 'pg_class'::regclass AND refobjid = c.oid AND refobjsubid = a.attnum
      AND classid = 'pg_class'::regclass AND deptype = 'i')
  WHEN base.typname IN ('int2', 'int4', 'int8', 'numeric')
    AND pg_get_expr(d.adbin, c.oid) ~ '^nextval\(''([^'']|'''')*''::regclass\)$' THEN (
    SELECT refobjid FROM pg_depend
    WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid AND refclassid = 'pg_class'::regclass AND refobjid <> c.oid)
  END
LEFT JOIN pg_class sc ON sc.oid = s.seqrelid
WHERE n.nspname = :schema AND c.relname IN (:tables) AND c.relkind IN ('r', 'p')
ORDER BY c.relname, a.attnum

-- name: indexes
SELECT c.relname AS table_name, x.relname AS index_name,
  CASE WHEN i.indisprimary THEN 'PRIMARY'
    WHEN NOT i.indisunique THEN 'LOOKUP'
    -- By way of JSON, because the column is new in version 15.
    WHEN (to_jsonb(i) ->> 'indnullsnotdistinct')::boolean THEN 'UNIQUE_WITH_NULLS'
    ELSE 'UNIQUE' END AS index_role,
  (SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum = i.indkey[part]) AS column_name,
  i.indoption[part] & 1 AS is_descending
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_index i ON i.indrelid = c.oid
JOIN pg_class x ON x.oid = i.indexrelid
JOIN pg_am m ON m.oid = x.relam,
generate_series(0, i.indnkeyatts - 1) AS part
WHERE n.nspname = :schema AND c.relname IN (:tables)
  AND m.amname = 'btree' AND i.indisvalid AND NOT i.indisexclusion AND i.indpred IS NULL AND i.indexprs IS NULL
ORDER BY c.relname, NOT i.indisprimary, x.relname, part

-- name: foreign_keys
SELECT k.conname AS key_name, cn.nspname AS child_schema, c.relname AS child_table,
  pn.nspname AS parent_schema, p.relname AS parent_table,
  (SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum = k.conkey[part]) AS child_column,
  (SELECT attname FROM pg_attribute WHERE attrelid = p.oid AND attnum = k.confkey[part]) AS parent_column,
  CASE k.confdeltype WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' WHEN 'd' THEN 'SET DEFAULT' END AS on_delete,
  CASE k.confupdtype WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' WHEN 'd' THEN 'SET DEFAULT' END AS on_update,
  CASE WHEN k.condeferred THEN 'DEFERRED' WHEN k.condeferrable THEN 'DEFERRABLE' ELSE 'IMMEDIATE' END AS timing
FROM pg_constraint k
JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace cn ON cn.oid = c.relnamespace
JOIN pg_class p ON p.oid = k.confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace,
generate_subscripts(k.conkey, 1) AS part
WHERE k.contype = 'f' AND k.conparentid = 0
  AND (cn.nspname = :schema AND c.relname IN (:tables) OR pn.nspname = :schema AND p.relname IN (:tables))
ORDER BY cn.nspname, c.relname, k.conname, part

-- name: checks
SELECT c.relname AS table_name, k.conname AS check_name, pg_get_expr(k.conbin, c.oid) AS check_condition,
  (SELECT string_agg(quote_ident(attname), chr(10)) FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
   WHERE attrelid = c.oid AND (atttypid = 'varchar'::regtype OR typbasetype IN ('varchar'::regtype, 'text'::regtype))
  ) AS varchars,
  -- A check holds elsewhere if the rows are known to pass it, and it needs nothing that users defined.
  k.convalidated
    AND NOT EXISTS (
      SELECT FROM pg_depend
      WHERE classid = 'pg_constraint'::regclass AND objid = k.oid AND refobjid >= 16384 AND refobjid <> c.oid)
    AND NOT EXISTS (
      SELECT FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
      WHERE attrelid = c.oid AND attnum = ANY (k.conkey) AND coalesce(nullif(typbasetype, 0), atttypid) >= 16384
    ) AS is_portable
FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE k.contype = 'c' AND n.nspname = :schema AND c.relname IN (:tables)
ORDER BY c.relname, k.conname

-- name: extras
WITH t AS (
  SELECT c.* FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname = :schema AND c.relname IN (:tables) AND c.relkind IN ('r', 'p')
)
SELECT relname AS table_name, description FROM (
  SELECT relname, 'trigger ' || tgname::text AS description
  FROM t JOIN pg_trigger ON tgrelid = t.oid WHERE NOT tgisinternal
  UNION ALL
  SELECT t.relname, what || ' ' || x.relname
    || CASE WHEN i.indisunique AND what IN ('filtered index', 'expression index')
            THEN ', which is unique, so the target accepts duplicates' ELSE '' END
  FROM t JOIN pg_index i ON i.indrelid = t.oid JOIN pg_class x ON x.oid = i.indexrelid JOIN pg_am m ON m.oid = x.relam,
  LATERAL (SELECT CASE
    WHEN i.indisexclusion THEN 'exclusion constraint'
    WHEN NOT i.indisvalid THEN 'invalid index'
    WHEN m.amname <> 'btree' THEN m.amname || ' index'
    WHEN i.indpred IS NOT NULL THEN 'filtered index'
    WHEN i.indexprs IS NOT NULL THEN 'expression index'
    WHEN i.indnatts > i.indnkeyatts THEN 'included columns of index'
    WHEN NOT i.indimmediate THEN 'deferrability of key'
    WHEN i.indoption::int2[] && '{1,2}' THEN 'order of NULLs in index'
    WHEN EXISTS (
      SELECT FROM generate_series(0, i.indnkeyatts - 1) AS part
      WHERE (SELECT NOT opcdefault FROM pg_opclass WHERE oid = i.indclass[part])
        OR i.indcollation[part] <> (SELECT attcollation FROM pg_attribute WHERE attrelid = t.oid AND attnum = i.indkey[part])
    ) THEN 'operator class or collation of index' END AS what) AS kind
  WHERE what IS NOT NULL
  UNION ALL
  SELECT relname, 'options of foreign key ' || conname
  FROM t JOIN pg_constraint k ON conrelid = t.oid
  WHERE contype = 'f' AND conparentid = 0 AND (confmatchtype <> 's' OR to_jsonb(k) ->> 'confdelsetcols' IS NOT NULL)
  UNION ALL
  -- A swap could not give these keys back as they are.
  SELECT t.relname, 'foreign key ' || conname || ' of ' || child.relname
  FROM t JOIN pg_constraint k ON confrelid = t.oid JOIN pg_class child ON child.oid = conrelid
  WHERE conparentid = 0
    AND (child.relkind = 'p' OR confmatchtype <> 's' OR to_jsonb(k) ->> 'confdelsetcols' IS NOT NULL)
  UNION ALL
  SELECT relname, 'partitioning by ' || pg_get_partkeydef(oid) FROM t WHERE relkind = 'p'
  UNION ALL
  SELECT relname, 'inheritance from ' || inhparent::regclass FROM t JOIN pg_inherits ON inhrelid = t.oid
  UNION ALL
  SELECT relname, 'inheritance by ' || inhrelid::regclass FROM t JOIN pg_inherits ON inhparent = t.oid WHERE relkind = 'r'
  UNION ALL
  SELECT relname, 'row security' FROM t WHERE relrowsecurity
  UNION ALL
  SELECT relname, 'replica identity' FROM t WHERE relreplident <> 'd'
  UNION ALL
  SELECT relname, 'checks of domain ' || typname || ' on column ' || attname
  FROM t JOIN pg_attribute ON attrelid = t.oid JOIN pg_type y ON y.oid = atttypid
  WHERE typtype = 'd' AND EXISTS (SELECT FROM pg_constraint WHERE contypid IN (y.oid, y.typbasetype) AND contype = 'c')
  UNION ALL
  -- Grants that every new table gets by default would come back by themselves.
  SELECT relname, 'grant to ' || CASE grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(grantee) END
  FROM t, LATERAL (
    SELECT grantee, privilege_type FROM aclexplode(relacl)
    EXCEPT SELECT grantee, privilege_type FROM pg_default_acl, aclexplode(defaclacl)
    WHERE defaclrole = relowner AND defaclnamespace IN (0, relnamespace) AND defaclobjtype = 'r'
    UNION SELECT grantee, privilege_type FROM pg_attribute, aclexplode(attacl) WHERE attrelid = t.oid
  ) AS granted
  WHERE grantee <> relowner
  UNION ALL
  SELECT relname, coalesce(
    (SELECT pg_describe_object('pg_class'::regclass, ev_class, 0) FROM pg_rewrite
     WHERE classid = 'pg_rewrite'::regclass AND oid = objid AND ev_type = '1'),
    pg_describe_object(classid, objid, objsubid))
  FROM t JOIN pg_depend ON refclassid = 'pg_class'::regclass AND refobjid = t.oid
  WHERE classid IN ('pg_rewrite'::regclass, 'pg_proc'::regclass, 'pg_policy'::regclass, 'pg_statistic_ext'::regclass,
    'pg_publication_rel'::regclass)
  UNION ALL
  SELECT relname, pg_describe_object(classid, objid, objsubid)
  FROM t JOIN pg_depend ON refclassid = 'pg_type'::regclass AND refobjid = t.reltype WHERE deptype = 'n'
  UNION ALL
  SELECT t.relname, 'sharing of sequence ' || seqrelid::regclass
  FROM t JOIN pg_attrdef d ON adrelid = t.oid
  JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid JOIN pg_sequence ON seqrelid = refobjid
  WHERE EXISTS (
    SELECT FROM pg_depend other JOIN pg_attrdef e ON e.oid = other.objid JOIN pg_class u ON u.oid = e.adrelid
    WHERE other.classid = 'pg_attrdef'::regclass AND other.refclassid = 'pg_class'::regclass
      AND other.refobjid = seqrelid AND e.oid <> d.oid AND NOT u.relispartition)
) AS found
GROUP BY 1, 2
ORDER BY 1, 2

-- name: own_settings
WITH t AS (
  SELECT c.oid, c.relname, c.reltoastrelid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname = :schema AND c.relname IN (:tables)
), counter AS (
  -- The sequences that would be dropped with the table.
  SELECT s.seqrelid, s.seqcache, a.attrelid, a.attnum, a.attidentity, concat_ws('_', t.relname, a.attname, 'seq') AS usual_name
  FROM t JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = t.oid AND d.classid = 'pg_class'::regclass
  JOIN pg_sequence s ON s.seqrelid = d.objid JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = d.refobjsubid
), part AS (
  SELECT * FROM pg_class WHERE oid = ANY (ARRAY(
    SELECT oid FROM t UNION ALL SELECT reltoastrelid FROM t UNION ALL SELECT seqrelid FROM counter
    UNION ALL SELECT indexrelid FROM t JOIN pg_index ON indrelid = t.oid))
)
SELECT 'owner' AS setting FROM part WHERE pg_get_userbyid(relowner) <> current_user
UNION ALL
SELECT 'storage' FROM part
WHERE reloptions IS NOT NULL OR relpersistence <> 'p'
  OR reltablespace NOT IN (SELECT 0 UNION ALL SELECT oid FROM pg_tablespace WHERE spcname = current_setting('default_tablespace'))
  OR relkind = 'r' AND relam NOT IN (SELECT oid FROM pg_am WHERE amname = current_setting('default_table_access_method'))
UNION ALL
SELECT 'clustering' FROM t JOIN pg_index ON indrelid = t.oid WHERE indisclustered
UNION ALL
-- By way of JSON, because attcompression is new in version 14.
SELECT 'column' FROM t JOIN pg_attribute a ON attrelid = t.oid AND attnum > 0 JOIN pg_type y ON y.oid = atttypid
WHERE attstattarget >= 0 OR attoptions::text LIKE '%n_distinct%' OR attstorage <> typstorage
  OR to_jsonb(a) ->> 'attcompression' <> ''
UNION ALL
SELECT 'comment' FROM part JOIN pg_description ON classoid = 'pg_class'::regclass AND objoid = part.oid WHERE relkind <> 'r'
UNION ALL
SELECT 'comment' FROM t JOIN pg_constraint k ON conrelid = t.oid
JOIN pg_description ON classoid = 'pg_constraint'::regclass AND objoid = k.oid
UNION ALL
SELECT 'security label' FROM part JOIN pg_seclabel ON classoid = 'pg_class'::regclass AND objoid = part.oid
UNION ALL
-- Grants or revocations, compared with what the default privileges would give.
SELECT 'privileges' FROM part p,
LATERAL (SELECT CASE relkind WHEN 'S' THEN 'S' ELSE 'r' END::"char" AS kind) AS object,
LATERAL (
  SELECT coalesce((SELECT defaclacl FROM pg_default_acl WHERE (defaclrole, defaclnamespace, defaclobjtype) = (relowner, 0, kind)),
      acldefault(lower(kind::text)::"char", relowner))
    || (SELECT defaclacl FROM pg_default_acl WHERE (defaclrole, defaclnamespace, defaclobjtype) = (relowner, relnamespace, kind))
    AS acl) AS usual
WHERE relacl IS NOT NULL AND ARRAY(SELECT DISTINCT aclexplode(relacl)::text ORDER BY 1)
  <> ARRAY(SELECT DISTINCT aclexplode(acl)::text ORDER BY 1)
UNION ALL
SELECT 'counter' FROM counter JOIN part ON part.oid = seqrelid
WHERE seqcache <> 1 OR attidentity = 'a'
  OR octet_length(usual_name) < 64
    AND NOT EXISTS (SELECT FROM pg_class c WHERE c.relname = usual_name::name AND c.relnamespace = part.relnamespace)
UNION ALL
-- Each sequence of the table must be used by its own column and by nothing else, and no column may use another.
SELECT 'use of a sequence' FROM (
  SELECT seqrelid, d.classid, d.objid
  FROM counter JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = seqrelid AND d.deptype = 'n'
  UNION
  SELECT seqrelid, d.classid, d.objid
  FROM t JOIN pg_attrdef e ON adrelid = t.oid JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = e.oid
  JOIN pg_sequence ON d.refclassid = 'pg_class'::regclass AND seqrelid = d.refobjid
) AS actual
FULL JOIN (
  SELECT seqrelid, 'pg_attrdef'::regclass::oid AS classid, e.oid AS objid
  FROM counter LEFT JOIN pg_attrdef e ON (adrelid, adnum) = (attrelid, attnum) WHERE attidentity = ''
) AS usual USING (seqrelid, classid, objid)
WHERE actual.seqrelid IS NULL OR usual.seqrelid IS NULL

-- name: partitions
SELECT p.relname AS partition_name, tn.nspname AS schema_name, t.relname AS table_name
FROM pg_class p JOIN pg_namespace n ON n.oid = p.relnamespace
JOIN pg_class t ON t.oid = pg_partition_root(p.oid) JOIN pg_namespace tn ON tn.oid = t.relnamespace
WHERE n.nspname = :schema AND p.relispartition AND p.relkind IN ('r', 'p', 'f')

-- name: others
SELECT kind || ' ' || name AS description
FROM (
  SELECT 'pg_class'::regclass AS class, oid, relnamespace AS namespace, relname::text AS name,
    CASE relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' WHEN 'f' THEN 'foreign table'
      WHEN 'c' THEN 'type' ELSE 'unreadable sequence' END AS kind
  FROM pg_class
  WHERE CASE relkind WHEN 'S' THEN NOT has_sequence_privilege(oid, 'SELECT')
    ELSE relkind IN ('v', 'm', 'f', 'c') AND NOT relispartition END
  UNION ALL
  SELECT 'pg_proc'::regclass, oid, pronamespace, proname,
    CASE prokind WHEN 'p' THEN 'procedure' WHEN 'a' THEN 'aggregate' ELSE 'function' END
  FROM pg_proc WHERE oid >= 16384
  UNION ALL
  SELECT 'pg_type'::regclass, oid, typnamespace, typname, CASE typtype WHEN 'd' THEN 'domain' ELSE 'type' END
  FROM pg_type WHERE typtype IN ('d', 'e', 'r')
  UNION ALL
  SELECT 'pg_extension'::regclass, oid, extnamespace, extname, 'extension' FROM pg_extension
  UNION ALL
  SELECT 'pg_class'::regclass, c.oid, relnamespace, relname || '.' || attname, 'large objects behind'
  FROM pg_class c JOIN pg_attribute ON attrelid = c.oid JOIN pg_type y ON y.oid = atttypid
  WHERE c.oid >= 16384 AND relkind IN ('r', 'p') AND attnum > 0 AND 'oid'::regtype IN (y.oid, typbasetype)
    AND EXISTS (SELECT FROM pg_largeobject_metadata)
) AS o JOIN pg_namespace n ON n.oid = namespace
WHERE n.nspname = :schema
  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = class AND objid = o.oid AND deptype = 'e')
GROUP BY 1
ORDER BY 1

-- name: sequences
SELECT c.relname AS sequence_name, s.seqincrement AS step, s.seqmin AS min_value, s.seqmax AS max_value, s.seqcycle AS cycles,
  format('SELECT last_value::numeric + is_called::int * %s::numeric FROM %s', s.seqincrement, c.oid::regclass) AS next_query
FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = :schema AND has_sequence_privilege(s.seqrelid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE')
  AND NOT EXISTS (
    SELECT FROM pg_depend LEFT JOIN pg_attrdef ON adrelid = refobjid AND adnum = refobjsubid
    WHERE classid = 'pg_class'::regclass AND objid = c.oid
      AND (deptype IN ('i', 'e') OR deptype = 'a' AND pg_get_expr(adbin, adrelid) LIKE 'nextval(%'))
ORDER BY 1
