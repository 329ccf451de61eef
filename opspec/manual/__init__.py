"""The site: the written pages of `site/`, and those generated from the definitions, the code and evidence."""
