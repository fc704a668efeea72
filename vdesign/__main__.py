from vdesign.cli.main import main

main()
