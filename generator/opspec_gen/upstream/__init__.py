"""Reading and patching a specification that others wrote."""
