"""What is to be run. Nothing is spent here."""
