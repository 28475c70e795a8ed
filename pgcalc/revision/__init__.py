"""The revision sheet, printed from the steps of small problems that the calculator works."""
