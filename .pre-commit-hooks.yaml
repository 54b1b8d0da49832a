- id: plan-to-pr-gates-check
  name: gates are armed as their registry says
  entry: plan-to-pr gates check
  language: python
  always_run: true
  pass_filenames: false
  # Orphans and gates that never bite are printed on a pass too.
  verbose: true
- id: plan-to-pr-gates-run
  name: the staged change passes the gates
  entry: plan-to-pr gates run --staged
  language: python
  pass_filenames: false
