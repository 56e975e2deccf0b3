from footnote.cli import main

main()
