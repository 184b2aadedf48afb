from memcat.cli import main

main()
