<?xml version="1.0" encoding="UTF-8"?>
<!--
  Keeps personal data out of a target: an e-mail address becomes a pseudonym, and a phone number NULL.

  Copy this file to the routes folder beside your drover.yaml, give the job "via: direct:mask", and set
  mask.secret in application.properties to a long random text. The same address always gives the same
  pseudonym, so joins on it still work, and without the secret nobody can try out addresses.

  The body is a List<Map<String, Object>> of rows by target column, which the route edits in place.
  The header DroverTable names their table. If the route fails or is missing, no row is written.
-->
<routes xmlns="http://camel.apache.org/schema/xml-io">
  <route id="mask">
    <from uri="direct:mask"/>
    <split stopOnException="true">
      <simple>${body}</simple>
      <filter>
        <simple>${body[email]} != null</simple>
        <setVariable name="secret">
          <constant>{{mask.secret}}</constant>
        </setVariable>
        <setVariable name="salted">
          <simple>${body[email]}${variable.secret}</simple>
        </setVariable>
        <setVariable name="pseudonym">
          <simple>${hash(${variable.salted},SHA-256)}@example.invalid</simple>
        </setVariable>
        <script>
          <simple>${body.put('email', ${variable.pseudonym})}</simple>
        </script>
      </filter>
      <filter>
        <simple>${body[phone]} != null</simple>
        <script>
          <simple>${body.put('phone', null)}</simple>
        </script>
      </filter>
    </split>
  </route>
</routes>
