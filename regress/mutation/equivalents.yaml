# Mutants that cannot change what the pins do, although Yosys could not prove it.
#   - mutant: its name, as the report gives it
#     reason: why no stimulus can show it
