from epgate.cli import main

main()
