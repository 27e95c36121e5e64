<?xml version="1.0" encoding="UTF-8"?>
<!-- Logs a line of JSON when a job begins to fail. Name further route files in kustomization.yaml. -->
<routes xmlns="http://camel.apache.org/schema/xml-io">
  <route id="failures">
    <from uri="direct:job-failed"/>
    <log loggingLevel="ERROR" message="${body}"/>
  </route>
</routes>
