<?xml version="1.0" encoding="UTF-8"?>
<!--
  Change capture: polling the shadow tables, and purging them.

  To change a route, copy it into a file in the routes folder beside your drover.yaml: a route there
  replaces the bundled one of the same id. The rows of a database target then pass through the route
  "apply", which splits them by operation. What a pass has not delivered is never acknowledged.
-->
<routes xmlns="http://camel.apache.org/schema/xml-io">

  <!-- One pass of one consumer: on the job's cron, or else as often as there are changes. -->
  <route id="cdc-poll">
    <from uri="direct:cdc-poll"/>
    <!-- One query finds the tables with new shadow rows. The body becomes their groups. -->
    <to uri="direct:cdc-find-changes"/>
    <filter>
      <simple>${body.size()} > 0</simple>
      <!-- Collapses the changes by key, reads each key's row, and writes or publishes it. -->
      <to uri="direct:cdc-deliver"/>
    </filter>
  </route>

  <!-- Deletes, a thousand at a time, the shadow rows that every consumer has and that are older than "retain". -->
  <route id="cdc-purge-timer">
    <from uri="quartz:drover/cdc-purge?cron=0/10+*+*+*+*+?&amp;stateful=true&amp;triggerStartDelay=1500"/>
    <to uri="direct:cdc-purge"/>
  </route>
</routes>
