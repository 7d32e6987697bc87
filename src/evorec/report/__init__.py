"""Tables, figures, the claims ledger, and the pages and reports that show them."""
