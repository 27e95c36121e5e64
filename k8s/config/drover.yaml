connections:
  erp: {url: "jdbc:sqlserver://erp;databaseName=erp", user: drover, password: "{{env:ERP_PASSWORD}}"}
  dw: {url: "jdbc:mysql://dw/erp", user: drover, password: "{{env:DW_PASSWORD}}"}
# The replicas share their jobs through this database.
state: dw
jobs:
  - {name: live, mode: cdc, from: erp, to: dw, tables: [orders, order_line]}
  - {name: catalog, mode: sync, cron: "0 */5 * * * ?", from: erp, to: dw, tables: [product]}
