"""What each op means: short numpy code, computed wide. A kernel never calls a decomposition."""
