from vdesign.cli import main

main()
