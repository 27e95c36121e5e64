<?xml version="1.0" encoding="UTF-8"?>
<!--
  Writes a cdc job's changes as files for a Hive external table, whose DDL is in hive.sql.

  Copy this file to the routes folder beside your drover.yaml, give the job "fan_out: direct:hive", and set
  hive.dir in application.properties. Each batch becomes one file of JSON lines for each day that it touches:

    <hive.dir>/<table>/dt=2026-03-01/<random>.json

  A file appears whole and on disk before its changes are acknowledged. After a crash some may be written
  twice, which the view in hive.sql does not mind.

  The body is a List<Map<String, Object>> of rows, each also with _op, _time and _sequence.
  The header DroverTable names their table.
-->
<routes xmlns="http://camel.apache.org/schema/xml-io">
  <route id="hive">
    <from uri="direct:hive"/>
    <split stopOnException="true">
      <method beanType="io.drover.apply.DatedFiles" method="drafts"/>
      <setHeader name="CamelFileName">
        <simple>${body.name}</simple>
      </setHeader>
      <setBody>
        <simple>${body.lines}</simple>
      </setBody>
      <to uri="file:{{hive.dir}}?fileExist=Fail"/>
      <bean beanType="io.drover.apply.DatedFiles" method="publish"/>
    </split>
  </route>
</routes>
