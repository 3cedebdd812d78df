id: shop-add-order
operation: add-order
goal: Add an order and return its confirmation.
url: http://127.0.0.1:9101/admin/
account: shop
hosts: [login.example]
inputs:
  customer: Café Ølund
  quantity: 12
  due_date: 2030-03-15
  gift_wrap: true
steps:
  - {do: type, target: "label=Password:", value: "{{password}}"}
  - {do: goto, value: /admin/shop/order/add/}
  - do: select
    target: "#id_customer"
    value: "{{customer}}"
  - {do: check, target: "#id_terms"}
  - {do: click, target: 'role=button[name="Save"]', safe: false, dialog: accept}
  - {do: extract, name: lines, target: tbody tr, fields: {sku: .sku, count: .count}}
