-- The tables that every engine declares alike. shop-<engine>.sql adds the others.
CREATE TABLE "customer" (
  "id" INTEGER NOT NULL PRIMARY KEY, "code" VARCHAR(10) NOT NULL UNIQUE, "name" VARCHAR(40), "region" INTEGER);
CREATE INDEX "by_region" ON "customer" ("region", "name");
INSERT INTO "customer" VALUES (1, 'c1', 'Ada', 7);
INSERT INTO "customer" VALUES (2, 'c2', NULL, NULL);

CREATE TABLE "invoice" (
  "id" INTEGER NOT NULL PRIMARY KEY, "customer_id" INTEGER NOT NULL, "amount" DECIMAL(10, 2), "state" VARCHAR(8),
  CONSTRAINT "invoice_customer" FOREIGN KEY ("customer_id") REFERENCES "customer" ("id"),
  CONSTRAINT "invoice_amount" CHECK ("amount" >= 0),
  CONSTRAINT "invoice_state" CHECK ("state" = 'open' OR "state" <> 'lost'));
INSERT INTO "invoice" VALUES (10, 1, 12.5, 'open');
INSERT INTO "invoice" VALUES (11, 2, NULL, NULL);

CREATE TABLE "line" (
  "invoice_id" INTEGER NOT NULL, "place" SMALLINT NOT NULL, PRIMARY KEY ("invoice_id", "place"),
  CONSTRAINT "line_invoice" FOREIGN KEY ("invoice_id") REFERENCES "invoice" ("id") ON DELETE CASCADE);
INSERT INTO "line" VALUES (10, 1);
INSERT INTO "line" VALUES (11, 1);

CREATE TABLE "parcel" (
  "id" INTEGER NOT NULL PRIMARY KEY, "invoice_id" INTEGER, "place" SMALLINT,
  CONSTRAINT "parcel_line" FOREIGN KEY ("invoice_id", "place") REFERENCES "line" ("invoice_id", "place")
    ON DELETE SET NULL);
INSERT INTO "parcel" VALUES (1, 10, 1);

-- A row that refers to a later one.
CREATE TABLE "staff" (
  "id" INTEGER NOT NULL PRIMARY KEY, "boss" INTEGER,
  CONSTRAINT "staff_boss" FOREIGN KEY ("boss") REFERENCES "staff" ("id"));
INSERT INTO "staff" VALUES (2, NULL);
INSERT INTO "staff" VALUES (1, 2);

CREATE TABLE "code" ("code" CHAR(6) NOT NULL PRIMARY KEY);
CREATE TABLE "coded" ("code" CHAR(6), CONSTRAINT "coded_code" FOREIGN KEY ("code") REFERENCES "code" ("code"));
INSERT INTO "code" VALUES ('AB');
INSERT INTO "coded" VALUES ('AB ');

CREATE TABLE "keyless" ("n" INTEGER, "word" VARCHAR(10));
INSERT INTO "keyless" VALUES (1, 'same');
INSERT INTO "keyless" VALUES (1, 'same');
INSERT INTO "keyless" VALUES (NULL, NULL);

CREATE TABLE "vacant" ("id" INTEGER NOT NULL PRIMARY KEY);

-- Engines differ on what dividing integers gives, so this check cannot be translated.
CREATE TABLE "odd" ("n" INTEGER, CONSTRAINT "odd_check" CHECK ("n" / 2 * 2 <> "n"));

CREATE VIEW "large_invoice" AS SELECT "id" FROM "invoice" WHERE "amount" > 100;
