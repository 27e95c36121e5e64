-- Hive 4 DDL for the files that hive.xml writes for a table
--   orders (id bigint primary key, note varchar(200), total decimal(20, 4), placed timestamp, scan binary).
-- Declare a timestamp with a time zone, a time of day, or a decimal of over 38 digits as STRING.
CREATE EXTERNAL TABLE orders_changes (
  `id` BIGINT,
  `note` STRING,
  `total` DECIMAL(20, 4),
  `placed` TIMESTAMP,
  `scan` BINARY,
  `_op` STRING,
  `_time` TIMESTAMP,
  `_sequence` BIGINT
)
PARTITIONED BY (dt DATE)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.JsonSerDe'
STORED AS TEXTFILE
LOCATION '/warehouse/drover/orders';

-- Finds the folders of new days. Run it before reading.
MSCK REPAIR TABLE orders_changes;

-- The rows as they are now: each key's last change, unless that was a delete.
CREATE VIEW orders_current AS
SELECT `id`, `note`, `total`, `placed`, `scan`
FROM (
  SELECT c.*, ROW_NUMBER() OVER (PARTITION BY `id` ORDER BY `_sequence` DESC) AS recency
  FROM orders_changes c
) ranked
WHERE recency = 1 AND `_op` <> 'd';
