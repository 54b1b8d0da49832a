"""Plan folders, the call journal, locks and the plan branch."""
