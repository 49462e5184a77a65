from triton_compat.cli import main

main()
