"""From the model and a proposal's prose to IDL, Bikeshed source, HTML, Markdown and JavaScript."""
