"""One sentence in; a plan, an approval gate, tickets and one branch per ticket out."""
