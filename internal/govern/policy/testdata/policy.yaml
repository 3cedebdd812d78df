time_zone: Europe/Berlin
hold_for: 2d
defaults:
  large-amount: 5000
rules:
  - name: no-weekends
    when: connector.writes && time.weekday in ["Saturday", "Sunday"]
    then: block
    message: Nothing is booked at the weekend
  - name: agents-ask
    when: caller.agent && connector.writes
    then: hold
  - name: rent
    when: >-
      connector.id == "bank-pay" && inputs.payee == "Müller GmbH"
      && amount <= 20000
    then: allow
    despite: [large-amount]
