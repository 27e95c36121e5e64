<?xml version="1.0" encoding="UTF-8"?>
<!--
  Calls a webhook when a job of the service begins to fail. It is called again only after that job has recovered.

  Copy this file to the routes folder beside your drover.yaml, and set webhook.url in application.properties,
  for example to {{env:WEBHOOK_URL}}. The word "webhook" in its name keeps the URL out of logs and MBeans.

  The body is JSON:

    {"job": "orders", "error": "Cannot connect ...", "time": "2026-03-01T08:00:00Z", "text": "Drover job orders is ..."}
-->
<routes xmlns="http://camel.apache.org/schema/xml-io">
  <route id="failure-webhook">
    <from uri="direct:job-failed"/>
    <!-- If the third try fails too, Drover logs that. No job waits for this route. -->
    <onException>
      <exception>java.lang.Exception</exception>
      <redeliveryPolicy maximumRedeliveries="2" redeliveryDelay="1000" logExhausted="false"/>
    </onException>
    <setHeader name="CamelHttpMethod">
      <constant>POST</constant>
    </setHeader>
    <setHeader name="Content-Type">
      <constant>application/json; charset=UTF-8</constant>
    </setHeader>
    <to uri="{{webhook.url}}"/>
  </route>
</routes>
