from ods_agent.cli import main

main()
