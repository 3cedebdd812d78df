- title: Submit an invoice
  text: A vendor who has signed in can submit an invoice for approval.
  criteria: [The portal confirms it with a reference.]
- title: Invoices are private
  text: Nobody sees an invoice without signing in.
