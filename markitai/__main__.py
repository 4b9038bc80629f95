from markitai.cli import main

main()
