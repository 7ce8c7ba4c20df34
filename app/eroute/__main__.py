from eroute.cli.main import main

main()
