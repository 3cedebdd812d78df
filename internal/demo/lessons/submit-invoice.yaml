id: demo-submit-invoice
operation: submit-invoice
goal: Submit an invoice and return its reference.
url: BASE_URL
account: demo
inputs:
  invoice_number: AF-7741
  cost_center: Warehouse
  amount: 482.75
  due_date: 2027-03-19
  notes: Pallet wrap and labels for the north dock.
  early_payment: true
steps:
  - {do: type, target: "label=Username", value: "{{username}}"}
  - {do: type, target: "label=Password", value: "{{password}}"}
  - {do: click, target: 'role=button[name="Sign in"]'}
  - {do: click, target: 'role=link[name="New invoice"]'}
  - {do: type, target: "label=Invoice number", value: "{{invoice_number}}"}
  - {do: select, target: "label=Cost center", value: "{{cost_center}}"}
  - {do: type, target: "label=Amount", value: "{{amount}}"}
  - {do: type, target: "label=Due date", value: "{{due_date}}"}
  - {do: type, target: "label=Notes", value: "{{notes}}"}
  - {do: check, target: "label=Request early payment", value: "{{early_payment}}"}
  - {do: click, target: 'role=button[name="Submit invoice"]'}
  - {do: expect, value: was submitted for approval}
  - {do: extract, name: reference, target: '[role="status"]', pattern: '(INV-[0-9]+)'}
