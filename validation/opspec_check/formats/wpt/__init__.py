"""Reading web-platform-tests as it is published."""
