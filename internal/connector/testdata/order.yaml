format: 1
id: shop-add-order
version: 1.0.0
operation: add-order
goal: Add an order and return its confirmation.
url: https://shop.example/admin/
account: shop
hosts: [shop.example]
inputs:
  type: object
  properties:
    customer:
      type: string
      description: Customer
      examples: [Cobalt Labs, Café Ølund]
      maxLength: 20
    due_date:
      type: string
      format: date
    gift_wrap:
      type: boolean
      default: false
    lines:
      type: array
      items:
        type: object
        properties:
          quantity:
            type: integer
          sku:
            type: string
        required: [sku, quantity]
  required: [customer, lines]
outputs:
  type: object
  properties:
    reference:
      type: string
  required: [reference]
sign_in:
  steps:
    - id: password
      do: type
      target:
        by: [label]
        role: textbox
        label: Password
      value: '{{password}}'
    - id: log-in
      do: press
      value: Enter
      navigates: true
start:
  url: /admin/orders/add/
  step: customer
steps:
  - id: open
    do: goto
    value: /admin/orders/add/
  - id: customer
    do: select
    target:
      by: [role, name]
      role: combobox
      name: 'Customer:'
    value: '{{customer}}'
  - id: lines
    do: repeat
    each: lines
    steps:
      - id: quantity
        do: type
        target:
          by: [role, row]
          role: spinbutton
          row: {column: SKU, is: '{{item.sku}}'}
        value: '{{item.quantity}}'
  - id: save
    do: click
    target:
      by: [role, name]
      role: button
      name: Save
    navigates: true
    requests:
      - class: write
        method: POST
        url: /admin/orders/add/
        encoding: form
        fields:
          - {name: csrf, from: site}
          - {name: customer, from: control, step: customer}
          - {name: 'line-{{index}}-sku', from: input, value: '{{item.sku}}', each: lines}
          - {name: 'line-{{index}}-count', from: input, value: '{{item.quantity}}', step: quantity, each: lines}
          - {name: count, from: input, value: '{{lines}}'}
        reply: 302
  - id: reference
    do: extract
    target:
      by: [role]
      role: status
    name: reference
    pattern: Saved as (R-\d+)
wire:
  proven: false
  why: A script computes a field.
