id: demo-find-invoices
operation: find-invoices
goal: Search the invoices and return every match, newest first.
url: BASE_URL
account: demo
inputs:
  query: Warehouse
steps:
  - {do: type, target: "label=Username", value: "{{username}}"}
  - {do: type, target: "label=Password", value: "{{password}}"}
  - {do: click, target: 'role=button[name="Sign in"]'}
  - {do: type, target: "label=Search invoices", value: "{{query}}"}
  - {do: click, target: 'role=button[name="Search"]'}
  - do: extract
    name: invoices
    target: "#invoice-table tbody tr"
    fields:
      reference: "td:nth-child(1)"
      invoice_number: "td:nth-child(2)"
      cost_center: "td:nth-child(3)"
      due_date: "td:nth-child(4)"
      amount: "td:nth-child(5)"
      status: "td:nth-child(6)"
    next: 'role=link[name="Next"]'
