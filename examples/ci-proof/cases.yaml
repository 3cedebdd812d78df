- title: A valid invoice gets a reference
  verifies: [REQ-1]
  objective: An invoice with every required field is accepted.
  steps:
    - action: Sign in, and open a new invoice.
    - action: Fill in its number, cost center, amount and due date, and submit it.
      expected: The page says that it was submitted, and shows its reference.
- title: A stranger is sent to sign in
  verifies: [REQ-2]
  objective: The list of invoices is closed to someone who has not signed in.
  steps:
    - action: Ask for the list of invoices without signing in.
      expected: The portal leads to its sign-in page, and shows no invoice.
