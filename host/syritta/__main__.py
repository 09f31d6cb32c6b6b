from syritta.cli import main

main()
