from dealer_assist.cli import main

main(prog_name="dealer-assist")
