from tollcheck.cli import main

main(prog_name="tollcheck")
