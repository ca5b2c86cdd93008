from rameau.cli import main

main()
