<?xml version="1.0" encoding="UTF-8"?>
<!--
  Records each change of a cdc job in an audit table, with camel-jdbc.

  Copy this file to the routes folder beside your drover.yaml, give the job "fan_out: direct:audit", and create
  the table in the connection "new". Each connection of drover.yaml is a data source of the same name.

    CREATE TABLE change_audit (table_name varchar(128), row_id varchar(200), operation char(1), sequence_number bigint)

  The body is a List<Map<String, Object>> of rows, each also with _op, _time and _sequence. The header DroverTable
  names their table. Changes are acknowledged once all are inserted, so after a crash some may be there twice.
-->
<routes xmlns="http://camel.apache.org/schema/xml-io">
  <route id="audit">
    <from uri="direct:audit"/>
    <split stopOnException="true">
      <simple>${body}</simple>
      <!-- Here the key is the column id. -->
      <setHeader name="RowId">
        <simple resultType="java.lang.String">${body[id]}</simple>
      </setHeader>
      <setHeader name="Operation">
        <simple>${body[_op]}</simple>
      </setHeader>
      <setHeader name="Sequence">
        <simple>${body[_sequence]}</simple>
      </setHeader>
      <!-- Values are bound as parameters. Never put one into the statement's text. -->
      <setBody>
        <constant>INSERT INTO change_audit VALUES (:?DroverTable, :?RowId, :?Operation, :?Sequence)</constant>
      </setBody>
      <to uri="jdbc:new?useHeadersAsParameters=true"/>
    </split>
  </route>
</routes>
