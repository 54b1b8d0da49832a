from plan_to_pr.cli.app import main

main()
