"""Tools that search, and that read, edit and make files."""
