"""The phases: plan, approve, ticket, execute."""
