"""What `propose` needs of both the generator and the validator, which do not know each other."""
