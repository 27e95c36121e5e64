# The jobs of compose.yaml. An edit takes effect while it runs.
connections:
  old:
    url: "jdbc:sqlserver://sqlserver;databaseName=shop;trustServerCertificate=true"
    user: sa
    password: "{{env:SHOP_PASSWORD}}"
  new: {url: "jdbc:mysql://mysql/shop", user: drover, password: "{{env:SHOP_PASSWORD}}"}
jobs:
  - {name: live, mode: cdc, from: old, to: new, tables: [orders], kafka: {brokers: "kafka:9092"}}
