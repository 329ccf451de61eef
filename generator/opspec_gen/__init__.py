"""Everything that is printed from the model: pages, IDL, tables, WPT files and patches."""
