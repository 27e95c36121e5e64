<?xml version="1.0" encoding="UTF-8"?>
<!--
  Reads the config table that drover.yaml names, and turns its rows into jobs.

  To change a route, copy it into a file in the routes folder beside your drover.yaml: a route there
  replaces the bundled one of the same id. These routes start only if there is a config table.
-->
<routes xmlns="http://camel.apache.org/schema/xml-io">

  <route id="config-table-timer">
    <from uri="quartz:drover/config-table?cron=RAW({{drover.config-table.poll}})&amp;stateful=true&amp;triggerStartDelay=1500"/>
    <to uri="direct:config-table-poll"/>
  </route>

  <!-- While the table cannot be read, the jobs go on as they last were. -->
  <route id="config-table-poll">
    <from uri="direct:config-table-poll"/>
    <doTry>
      <to uri="direct:config-table"/>
      <to uri="direct:schedule"/>
      <doCatch>
        <exception>java.lang.Exception</exception>
        <log loggingLevel="WARN" logName="config-table" message="Cannot read the config table: ${exception.message}"/>
      </doCatch>
    </doTry>
  </route>

  <route id="config-table">
    <from uri="direct:config-table"/>
    <!-- Gives a CSV file's rows, or else the query as a header. -->
    <to uri="direct:locate-config-table"/>
    <filter>
      <simple>${header.CamelSqlQuery} != null</simple>
      <to uri="sql:config-table?dataSource=#configTable&amp;usePlaceholder=false&amp;allowNamedParameters=false"/>
    </filter>
    <!-- What every row gets, unless its own options column says otherwise. -->
    <setHeader name="DroverOptions">
      <constant>{names: lower, stamp: etl_date}</constant>
    </setHeader>
    <to uri="direct:rows-to-jobs"/>
  </route>
</routes>
