<?xml version="1.0" encoding="UTF-8"?>
<!--
  Every batch of change events passes through this route on its way to Kafka.

  To change it, copy this file to the routes folder beside your drover.yaml: a route there replaces the
  bundled one of the same id. A batch is acknowledged only if the broker has each of its records, so a
  mistake here stops the table and loses nothing.

  The body is a list of messages, one for each record. Each header set here becomes a header of every record.
  The exchange properties DroverTable and DroverTopic name the table and its topic. DroverKafka is the
  camel-kafka endpoint of the job's cluster, which holds its brokers and its login.
-->
<routes xmlns="http://camel.apache.org/schema/xml-io">
  <route id="kafka">
    <from uri="direct:kafka"/>
    <setHeader name="kafka.OVERRIDE_TOPIC">
      <exchangeProperty>DroverTopic</exchangeProperty>
    </setHeader>
    <toD uri="${exchangeProperty.DroverKafka}"/>
  </route>
</routes>
