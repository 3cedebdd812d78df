id: demo-file-claim
operation: file-claim
goal: File a claim for damaged goods and return its reference.
url: BASE_URL
account: demo
inputs:
  purchase_order: PO-55817
  delivery_date: 2027-01-22
  carrier: Northstar Freight
  damage_type: Crushed
  units: 14
  amount: 615.25
  description: The lower cartons gave way under a second pallet.
steps:
  - {do: type, target: "label=Username", value: "{{username}}"}
  - {do: type, target: "label=Password", value: "{{password}}"}
  - {do: click, target: 'role=button[name="Sign in"]'}
  - {do: click, target: 'role=link[name="Claims"]'}
  - {do: click, target: 'role=link[name="File a claim"]'}
  - {do: type, target: "label=Purchase order", value: "{{purchase_order}}"}
  - {do: type, target: "label=Delivery date", value: "{{delivery_date}}"}
  - {do: select, target: "label=Carrier", value: "{{carrier}}"}
  - {do: click, target: 'role=button[name="Next"]'}
  - {do: select, target: "label=Type of damage", value: "{{damage_type}}"}
  - {do: type, target: "label=Units damaged", value: "{{units}}"}
  - {do: type, target: "label=Amount claimed", value: "{{amount}}"}
  - {do: type, target: "label=Description", value: "{{description}}"}
  - {do: click, target: 'role=button[name="Next"]'}
  - {do: click, target: 'role=button[name="Submit claim"]'}
  - {do: expect, value: was submitted for approval}
  - {do: extract, name: reference, target: '[role="status"]', pattern: '(CLM-[0-9]+)'}
