"""The one reader of Bikeshed sources: blocks, IDL, functions, tables and sections."""
